from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from daemon.config import load_config
from daemon.privacy import keep_speech_out_of_tracebacks
from daemon.room.service import RoomService
from daemon.supervision import Watchdog, announce_ready
from models.files import state_home
from tools.commands.showing import reload_on_signal, stop_on_signal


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
