"""Soak tests for memory and delay over hours of visits: python -m tools.lab.measure.soak --help"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from tools.cli.options import ready_models
from tools.lab.measure import soak_live, yardstick
from tools.lab.measure.soak_stored import Soak
from tools.lab.measure.yardstick import Staged

app = typer.Typer(help="Hours of visits with faults, to see that memory and delay stay level.")


def _office(recording: Path, seconds: float) -> Staged:
    with TemporaryDirectory() as folder:
        return Staged.read(yardstick.stage("office", recording, Path(folder))).first(seconds)


@app.command()
def stored(recording: Path, hours: float = 8, lap_seconds: float = 300) -> None:
    """In one process, on stored encoder passes. Prints a line for each half hour."""
    for report in Soak(ready_models(None, threads=1), _office(recording, lap_seconds).sound, hours).reports():
        print(json.dumps(report), flush=True)


@app.command()
def live(recording: Path, minutes: float = 30, lap_seconds: float = 150) -> None:
    """The real service, in real time. Prints the idle cost, and then a line for each lap."""
    for report in soak_live.reports(_office(recording, lap_seconds), minutes):
        print(json.dumps(report), flush=True)


if __name__ == "__main__":
    app()
