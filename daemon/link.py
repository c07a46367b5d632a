"""The local socket between recognition and the room. Times are the machine's monotonic clock."""

import math
import socket
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from pydantic import TypeAdapter

from daemon.events import Event, Gap, Unclear, Word
from daemon.separation.speakers import Speaker
from daemon.sockets import LONGEST_MESSAGE, new_socket

SILENCE_DB = -180.0
DEAD_DB = -80  # a lapel whose peak is lower gives only a few bits of a 16-bit card
STARTING, CANNOT_START = "Recognition is starting", "Recognition cannot start"
STOPPED, NO_CARD = "Recognition has stopped", "No sound from the sound card"
NOT_LISTENING = (STARTING, CANNOT_START, STOPPED, NO_CARD)  # any other fault is a device's


@dataclass(frozen=True)
class Taking:
    """A transcript that is on."""

    transcript: float  # when it began
    since: float  # earlier speech is not for it


@dataclass(frozen=True)
class PatientWords:
    """For a transcript alone. They are no events, so that nothing that shows captions can be given them."""

    transcript: float
    events: tuple[Word | Gap | Unclear, ...]


@dataclass(frozen=True)
class Orders:
    """From the room, which owns the buttons."""

    visit: float  # when it began
    live_since: float | None  # None while paused
    profile: str | None = None  # "" for none, and None to leave it to recognition's own option
    lends_card: bool = False  # to a technician's test
    words_changed: float | None = None  # when the doctor last added to the clinic's list
    taking: Taking | None = None


@dataclass(frozen=True)
class Health:
    """Recognition's account of itself. It holds no speech."""

    lag_s: float = 0.0  # of sound that waits to be recognised
    line_db: float = SILENCE_DB
    gaps: int = 0  # times that sound was lost, since it started
    profile: str = ""  # the one in use
    profiles: tuple[str, ...] = ()
    warning: str = ""  # for the doctor, though captions go on
    problem: str = ""  # for the technician


@dataclass(frozen=True)
class Pulse:
    """From recognition: with any events, and ten times a second for as long as it works."""

    visit: float
    sent: float
    speaker: Speaker = Speaker.PAUSE
    lapel_db: float = 0.0  # its peak, against full scale
    events: tuple[Event, ...] = ()
    fault: str = ""  # why there can be no captions
    health: Health = Health()
    epoch: float = 0.0  # add it to an event's start, to learn when that was spoken
    patient: tuple[PatientWords, ...] = ()


ORDERS, PULSE = TypeAdapter(Orders), TypeAdapter(Pulse)


class RoomLink:
    """Recognition's end. It never waits, and with no room to say otherwise the box is paused."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._socket: socket.socket | None = None
        self._orders = Orders(visit=0.0, live_since=None)
        self._lock = threading.Lock()

    def orders(self) -> Orders:
        """The latest that the room has sent."""
        with self._lock:
            try:
                while message := self._connected().recv(LONGEST_MESSAGE):
                    self._orders = ORDERS.validate_json(message)
                self._hang_up()
            except BlockingIOError:
                pass
            except OSError:
                self._hang_up()
            return self._orders

    def send(self, pulse: Pulse) -> None:
        with self._lock:
            try:
                self._connected().send(PULSE.dump_json(pulse))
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
        self._socket, self._orders = (
            None,
            replace(self._orders, live_since=None, lends_card=False, taking=None),
        )


class Link(Protocol):
    def orders(self) -> Orders: ...
    def send(self, pulse: Pulse) -> None: ...


class NoRoom:
    """With no buttons, there is one visit and no pause."""

    def __init__(self, taking: Taking | None = None) -> None:
        self._taking = taking

    def orders(self) -> Orders:
        return Orders(visit=0.0, live_since=-math.inf, taking=self._taking)

    def send(self, pulse: Pulse) -> None:
        pass
