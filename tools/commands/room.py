from pathlib import Path
from typing import Annotated

import typer

from daemon.config import load_config
from daemon.room.service import RoomService
from tools.commands.options import say
from tools.commands.showing import stop_on_signal


def room(
    config: Annotated[Path, typer.Option(metavar="FILE", help="The room's devices and settings.")],
    socket: Annotated[Path, typer.Option(metavar="PATH", help="Where `run --socket` finds this process.")],
) -> None:
    """Drive the room's devices in a process of their own, so that they outlive recognition."""
    stop = stop_on_signal()
    service = RoomService(load_config(config), socket, say)
    say(f"Ready: the room is at {socket}. Ctrl-C stops.")
    service.serve(stop)
