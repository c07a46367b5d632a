"""A doctor's page on loopback, whose pairings and taught words end with it."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from daemon.settings import PageSettings


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as door:
        return door.getsockname()[1]


@contextmanager
def passing_page() -> Iterator[PageSettings]:
    with TemporaryDirectory(prefix="telecaption-") as folder:
        yield PageSettings(port=free_port(), state_dir=Path(folder), clinic_dir=Path(folder) / "clinic")
