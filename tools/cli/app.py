"""The subcommands, gathered."""

import typer

from tools.cli.commands import (
    bench,
    box,
    check,
    compare,
    config,
    corpus,
    demo,
    lm,
    models,
    page,
    profile,
    replay,
    room,
    run,
    score,
    setup,
    support,
    transcribe,
    transcripts,
    words,
)

app = typer.Typer(
    help="Live captions of the doctor's speech, and only the doctor's, on a video visit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and variables hold speech
)
ON_A_BOX = "On an installed box"
for command in (demo.demo, run.run, room.room, replay.replay, profile.profile, bench.bench):
    app.command()(command)
app.command()(transcribe.transcribe)
app.command()(score.score)
app.command()(compare.compare)
app.command()(corpus.corpus)
for tool in (
    setup.setup,
    check.check,
    box.status,
    box.monitor,
    box.pause,
    box.resume,
    box.new_visit,
    box.doctor,
    support.support,
):
    app.command(rich_help_panel=ON_A_BOX)(tool)
app.add_typer(config.app, name="config", rich_help_panel=ON_A_BOX)
app.add_typer(page.app, name="page", rich_help_panel=ON_A_BOX)
app.add_typer(transcripts.app, name="transcripts", rich_help_panel=ON_A_BOX)
app.add_typer(words.app, name="words")
app.add_typer(models.app, name="models")
app.add_typer(lm.app, name="lm")
