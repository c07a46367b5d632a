from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from daemon.common.process import keep_speech_out_of_tracebacks, reload_on_signal, stop_on_signal
from daemon.common.systemd import Watchdog, announce_ready
from daemon.config import load_config
from daemon.room.main import RoomService
from models.files import state_home


def room(
    config: Annotated[Path, typer.Option(metavar="FILE", help="The room's devices and settings.")],
    socket: Annotated[Path, typer.Option(metavar="PATH", help="Where `run --socket` finds this process.")],
) -> None:
    """Drive the room's devices in a process of their own, so that they outlive recognition."""
    keep_speech_out_of_tracebacks()
    stop, state = stop_on_signal(), state_home()
    wants_reload = reload_on_signal()
    service = RoomService(partial(load_config, config), socket, state)
    announce_ready(f"the room is at {socket}")
    service.serve(stop, wants_reload, Watchdog().feed)
