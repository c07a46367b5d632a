"""The commands that query or control a running box, through its control socket."""

import json
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from daemon.protocol.control import USUAL_PATH, BoxStatus, ControlClient, ControlRequest
from hw.errors import DeviceError

WORKING, WARNING, BROKEN = 0, 1, 2  # the exit statuses that monitoring systems expect
CAPTION_LETTERS = 200
ControlSocket = Annotated[
    Path,
    typer.Option("--control", metavar="PATH", envvar="TELECAPTION_CONTROL", help="The box's control socket."),
]


def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for a monitoring system.")] = False,
    control: ControlSocket = USUAL_PATH,
) -> None:
    """Show whether the box is working.

    The exit status is 0 if all works, 1 for a warning, and 2 if captions cannot be given.
    """
    try:
        now = _ask(control, ControlRequest("status"))
    except DeviceError as error:
        typer.echo(json.dumps({"state": "down", "fault": str(error)}) if as_json else f"Fault: {error}")
        raise typer.Exit(BROKEN) from None
    typer.echo(
        json.dumps(now.as_json()) if as_json else "\n".join(f"{key}: {value}" for key, value in _rows(now))
    )
    raise typer.Exit(BROKEN if now.fault else WARNING if now.warning else WORKING)


def monitor(
    words: Annotated[bool, typer.Option("--words", help="Show the captions too. This is logged.")] = False,
    control: ControlSocket = USUAL_PATH,
) -> None:
    """Watch levels, speaker, rate, lag and devices, until Ctrl-C."""
    from rich.live import Live  # here, so that `status` starts without rich
    from rich.table import Table
    from rich.text import Text

    if words and not sys.stdout.isatty():
        raise DeviceError("--words needs a terminal, so that speech reaches no file")
    # The alternate screen leaves no words in the scrollback.
    with closing(ControlClient(control)) as box, Live(screen=True, auto_refresh=False) as screen:
        while True:
            now, table = box.ask(ControlRequest("words" if words else "status")), Table.grid(padding=(0, 2))
            for key, value in _rows(now) + ([("Caption", now.caption[-CAPTION_LETTERS:])] if words else []):
                table.add_row(key, Text(value))
            screen.update(table, refresh=True)
            if not screen.console.is_terminal:
                screen.console.print(table)
            time.sleep(0.1 if screen.console.is_terminal else 1)


def pause(control: ControlSocket = USUAL_PATH) -> None:
    """Pause the captions."""
    _tell(control, ControlRequest("pause"))


def resume(control: ControlSocket = USUAL_PATH) -> None:
    """Start or resume the captions."""
    _tell(control, ControlRequest("resume"))


def new_visit(control: ControlSocket = USUAL_PATH) -> None:
    """Clear every screen, and forget the last patient's words."""
    _tell(control, ControlRequest("new-visit"))


def doctor(
    name: Annotated[
        str | None,
        typer.Argument(help="A doctor's profile. Omit it to list them."),
    ] = None,
    nobody: Annotated[bool, typer.Option("--none", help="Use no profile.")] = False,
    control: ControlSocket = USUAL_PATH,
) -> None:
    """Choose the doctor's profile, or list the profiles."""
    if name and nobody:
        raise DeviceError("give a name or --none, and not both")
    if name or nobody:
        _ask(control, ControlRequest("profile", name or ""))
        typer.echo(
            "The box is loading it, which takes a few seconds; telecaption status shows the one in use."
        )
        return
    health = _ask(control, ControlRequest("status")).recognition
    for each in health.profiles:
        typer.echo(f"{each} (in use)" if each == health.profile else each)


def _ask(control: Path, request: ControlRequest) -> BoxStatus:
    with closing(ControlClient(control)) as box:
        return box.ask(request)


def _tell(control: Path, request: ControlRequest) -> None:
    typer.echo(f"The box is {_ask(control, request).state}.")


def _level(decibels: float) -> str:
    return f"{'#' * round(max(0, 30 + decibels / 2)):30} {decibels:.0f} dB" if decibels > -100 else "no sound"


def _rows(now: BoxStatus) -> list[tuple[str, str]]:
    health = now.recognition
    rows = [
        ("State", now.state),
        ("Fault", now.fault),
        ("Warning", now.warning),
        ("Held", f"{now.sentences_held} to be sent by the doctor" if now.sentences_held else ""),
        ("Lapel", _level(now.lapel_db)),
        ("Line", _level(health.line_db)),
        ("Speaker", now.speaker or "nobody"),
        ("Rate", f"{now.words_a_minute} words a minute" if now.words_a_minute else "none"),
        ("Lag", f"{health.lag_s:.1f} s, with {health.gaps} gaps in the sound"),
        ("Profile", health.profile or "none"),
        *((f"{each.name.capitalize()} at {each.path}", each.problem or "works") for each in now.devices),
    ]
    return [(key, value) for key, value in rows if value]
