"""The messages between the recogniser and the room, and the recogniser's end of their socket.

Times are those of the monotonic clock.
"""

import math
import socket
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from pydantic import TypeAdapter

from daemon.common.sockets import LONGEST_MESSAGE, new_socket
from daemon.protocol.events import Event, Gap, Speaker, Unclear, Word
from daemon.protocol.health import Fault, RecogniserHealth
from daemon.protocol.ids import NO_STREAM, StreamId, TranscriptId, WordListVersion


@dataclass(frozen=True)
class OpenTranscript:
    """A transcript that is being saved, and so wants the patient's words."""

    transcript: TranscriptId
    since: float  # earlier speech must not be saved


@dataclass(frozen=True)
class PatientWords:
    """The patient's words, for a transcript. They are not events, so no caption can get them."""

    transcript: TranscriptId
    events: tuple[Word | Gap | Unclear, ...]


@dataclass(frozen=True)
class RecogniserControl:
    """What the room wants of the recogniser. It is sent whenever any of it changes."""

    stream: StreamId
    live_since: float | None  # None while paused
    profile: str | None = None  # "" for none, and None to leave it to the recogniser's own option
    lends_card: bool = False  # the sound card must be freed for a technician's test
    word_list: WordListVersion | None = None  # changes when the doctor adds to the clinic's words
    transcript: OpenTranscript | None = None


@dataclass(frozen=True)
class RecogniserUpdate:
    """The recogniser's report to the room. It is sent with any events, and ten times a second."""

    stream: StreamId
    sent: float
    speaker: Speaker = Speaker.PAUSE
    lapel_db: float = 0.0  # the lapel's peak level, in dBFS
    events: tuple[Event, ...] = ()
    fault: Fault | None = None
    health: RecogniserHealth = field(default_factory=RecogniserHealth)
    epoch: float = 0.0  # add it to an event's start, to learn when that was spoken
    patient: tuple[PatientWords, ...] = ()


CONTROL_JSON, UPDATE_JSON = TypeAdapter(RecogniserControl), TypeAdapter(RecogniserUpdate)


class RoomLink:
    """The recogniser's end of the socket. It never blocks, and counts as paused while no room answers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._socket: socket.socket | None = None
        self._control = RecogniserControl(stream=NO_STREAM, live_since=None)
        self._lock = threading.Lock()

    def recogniser_control(self) -> RecogniserControl:
        """Returns the latest control that the room has sent."""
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
        self._socket = None
        self._control = replace(self._control, live_since=None, lends_card=False, transcript=None)


class Link(Protocol):
    def recogniser_control(self) -> RecogniserControl: ...
    def send(self, update: RecogniserUpdate) -> None: ...


class NoRoom:
    """The link for a recogniser that runs alone, with one visit and no pause."""

    def __init__(self, transcript: OpenTranscript | None = None) -> None:
        self._transcript_open = transcript

    def recogniser_control(self) -> RecogniserControl:
        return RecogniserControl(stream=NO_STREAM, live_since=-math.inf, transcript=self._transcript_open)

    def send(self, update: RecogniserUpdate) -> None:
        pass
