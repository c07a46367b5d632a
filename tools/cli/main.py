"""The `telecaption` command. It imports a subcommand's module only to run that subcommand."""

import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from daemon.common.errors import REFUSALS
from daemon.common.process import forbid_core_dumps

INTERRUPTED = 130
# Under each heading of the help: a command's name, its function or Typer in tools.cli.commands, and the
# first line of its own help.
SECTIONS = {
    "Captions": {
        "demo": ("demo:demo", "Caption a short synthetic consultation as it plays."),
        "run": ("run:run", "Caption a sound card to the terminal and the room's devices, until Ctrl-C."),
        "room": (
            "room:room",
            "Drive the room's devices in a process of their own, so that they outlive recognition.",
        ),
        "replay": ("replay:replay", "Caption a two-channel recording."),
        "bench": ("bench:bench", "Print what each stage costs for a second of audio."),
    },
    "On an installed box": {
        "setup": ("technician:setup", "Find the room's devices and inputs, and write the config."),
        "check": ("technician:check", "Test the installation, and say how to fix each failure."),
        "status": ("box:status", "Show whether the box is working."),
        "monitor": ("box:monitor", "Watch levels, speaker, rate, lag and devices, until Ctrl-C."),
        "pause": ("box:pause", "Pause the captions."),
        "resume": ("box:resume", "Start or resume the captions."),
        "new-visit": ("box:new_visit", "Clear every screen, and forget the last patient's words."),
        "doctor": ("box:doctor", "Choose the doctor's profile, or list the profiles."),
        "support": ("support:support", "Collect diagnostics into a .zip file that holds no speech."),
        "config": ("config:config_commands", "Check a config file."),
        "page": ("page:page_commands", "Set up the doctor's web page, and manage paired browsers."),
        "transcripts": (
            "transcripts:transcripts_commands",
            "List, export or delete the saved transcripts of visits.",
        ),
    },
    "Vocabulary and models": {
        "words": ("words:words_commands", "Add, remove or list the clinic's own words."),
        "profile": ("models:profile", "Learn one doctor's wording from transcripts or notes."),
        "adapt": ("voice:adapt", "Learn one doctor's voice from recordings with corrected transcripts."),
        "enroll": ("voice:enroll", "Learn one doctor's voice from five minutes of reading aloud."),
        "models": ("models:models_commands", "Download the acoustic model."),
        "lm": ("models:lm_commands", "Build a language model."),
    },
    "Transcripts and accuracy": {
        "transcribe": ("transcribe:transcribe", "Transcribe both speakers of a recorded visit."),
        "score": ("score:score", "Count a transcript's errors against a corrected one."),
        "compare": ("compare:compare", "Test whether one system makes fewer errors than another."),
        "corpus": ("corpus:corpus", "Measure how far two collections of text differ."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class LazyGroup(TyperGroup):
    """Help, completion and suggestions see placeholders. The real command replaces one when it is named."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.add_command(load_command(args[0]))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])


def load_command(name: str) -> Any:
    module, attribute = COMMANDS[name][0].split(":")
    found = getattr(import_module(f"tools.cli.commands.{module}"), attribute)
    parent = typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        parent.add_typer(found, name=name, no_args_is_help=True)
    else:
        parent.command(name)(found)
    return typer.main.get_group(parent).commands[name]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version  # slow to import, and no other option needs it

        typer.echo(f"telecaption {version('telecaption')}")
        raise typer.Exit


app = typer.Typer(
    cls=LazyGroup,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    rich_markup_mode=None,  # help drawn by rich takes twice as long to appear
    pretty_exceptions_enable=False,  # rich's tracebacks can print variables, and variables hold speech
)


@app.callback()
def telecaption(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Live captions of the doctor's speech, and only the doctor's, on a video visit."""


def main() -> None:
    forbid_core_dumps()
    # numpy reads this as it loads. The arrays are small, and idle threads would spin on the model's cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        app(prog_name="telecaption")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        sys.exit(f"telecaption: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except REFUSALS as error:
        sys.exit(f"telecaption: {error}")
