"""The `telecaption` command."""

import os
import sys

# Read when numpy loads. Its arrays here are small, and its idle threads would spin on the model's cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import typer

from daemon.privacy import forbid_core_dumps
from hw.errors import DeviceError
from models.files import ModelError
from tools.commands import bench, demo, lm, models, replay, run

app = typer.Typer(
    help="Live captions of the doctor's speech, and only the doctor's, on a video visit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and variables hold speech
)
for command in (demo.demo, run.run, replay.replay, bench.bench):
    app.command()(command)
app.add_typer(models.app, name="models")
app.add_typer(lm.app, name="lm")


def main() -> None:
    forbid_core_dumps()
    try:
        app(prog_name="telecaption")
    except (DeviceError, ModelError) as error:
        sys.exit(f"telecaption: {error}")
    except OSError as error:
        sys.exit(f"telecaption: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
