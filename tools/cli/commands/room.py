from pathlib import Path
from typing import Annotated

import typer

from daemon.room.main import main


def room(
    config: Annotated[Path, typer.Option(metavar="FILE", help="The room's devices and settings.")],
    socket: Annotated[Path, typer.Option(metavar="PATH", help="Where `run --socket` finds this process.")],
) -> None:
    """Drive the room's devices in a process of their own, so that they outlive recognition."""
    main(config, socket)
