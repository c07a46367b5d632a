"""Local sockets that keep each message whole, and never make their owner wait."""

import os
import socket
from pathlib import Path

from hw.errors import DeviceError

LONGEST_MESSAGE = 1 << 16


def new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)


def listening_at(path: Path, mode: int) -> socket.socket:
    with new_socket() as probe:
        if path.is_socket() and probe.connect_ex(str(path)) == 0:
            raise DeviceError(f"another room is running at {path}")
    listener = new_socket()
    try:
        if path.is_socket():
            path.unlink()
        os.fchmod(listener.fileno(), 0o600)  # so that it is never more open than `mode`
        listener.bind(str(path))
        path.chmod(mode)
    except OSError as error:
        listener.close()
        raise DeviceError(f"cannot make the socket {path}: {error.strerror or error}") from None
    listener.listen()
    return listener
