"""The recogniser's end of its socket to the room."""

import math
import socket
import threading
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from daemon.common.sockets import LONGEST_MESSAGE, new_socket
from daemon.protocol.ids import NO_STREAM
from daemon.protocol.recogniser import (
    CONTROL_JSON,
    UPDATE_JSON,
    OpenTranscript,
    RecogniserControl,
    RecogniserUpdate,
)


class RoomLink:
    """Recognition's end. It never waits, and with no room to say otherwise the box is paused."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._socket: socket.socket | None = None
        self._control = RecogniserControl(stream=NO_STREAM, live_since=None)
        self._lock = threading.Lock()

    def recogniser_control(self) -> RecogniserControl:
        """The latest that the room has sent."""
        with self._lock:
            try:
                while message := self._connected().recv(LONGEST_MESSAGE):
                    self._control = CONTROL_JSON.validate_json(message)
                self._hang_up()
            except BlockingIOError:
                pass
            except OSError:
                self._hang_up()
            return self._control

    def send(self, update: RecogniserUpdate) -> None:
        with self._lock:
            try:
                self._connected().send(UPDATE_JSON.dump_json(update))
            except OSError:
                self._hang_up()

    def close(self) -> None:
        with self._lock:
            self._hang_up()

    def _connected(self) -> socket.socket:
        if self._socket is None:
            self._socket = new_socket()
            if self._socket.connect_ex(str(self._path)):
                raise ConnectionError
        return self._socket

    def _hang_up(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket, self._control = (
            None,
            replace(self._control, live_since=None, lends_card=False, transcript=None),
        )


class Link(Protocol):
    def recogniser_control(self) -> RecogniserControl: ...
    def send(self, update: RecogniserUpdate) -> None: ...


class NoRoom:
    """With no buttons, there is one visit and no pause."""

    def __init__(self, transcript: OpenTranscript | None = None) -> None:
        self._transcript_open = transcript

    def recogniser_control(self) -> RecogniserControl:
        return RecogniserControl(stream=NO_STREAM, live_since=-math.inf, transcript=self._transcript_open)

    def send(self, update: RecogniserUpdate) -> None:
        pass
