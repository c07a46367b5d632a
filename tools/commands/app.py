"""The subcommands, gathered."""

import typer

from tools.commands import bench, demo, lm, models, profile, replay, room, run, words

app = typer.Typer(
    help="Live captions of the doctor's speech, and only the doctor's, on a video visit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and variables hold speech
)
for command in (demo.demo, run.run, room.room, replay.replay, profile.profile, bench.bench):
    app.command()(command)
app.add_typer(words.app, name="words")
app.add_typer(models.app, name="models")
app.add_typer(lm.app, name="lm")
