"""Runs the pipeline against the clock. Capture, recognition and output each have a thread."""

import math
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Protocol

import numpy as np

from daemon.events import Event, Gap, NewVisit, SpeakerChange
from daemon.handover import Handover
from daemon.link import Orders, Pulse
from daemon.pipeline import Pipeline
from daemon.units import RATE, WINDOW
from hw.errors import DeviceError

LONGEST_BACKLOG_S = 30
MOST_UNREAD_EVENTS = 10_000
SLOWEST_CLOCK = 1.02  # a sound card's second, at worst
LINGER_S, HISS_DB = 3, -60
NO_CARD = "No sound from the sound card"

Blocks = Iterable[np.ndarray | None]


class Link(Protocol):
    def orders(self) -> Orders: ...
    def send(self, pulse: Pulse) -> None: ...


class NoRoom:
    """With no buttons, there is one visit and no pause."""

    def orders(self) -> Orders:
        return Orders(visit=0.0, live_since=-math.inf)

    def send(self, pulse: Pulse) -> None:
        pass


@dataclass(frozen=True)
class Captured:
    sound: np.ndarray
    visit: float
    is_private: bool


def paced(blocks: Blocks) -> Iterator[np.ndarray | None]:
    """Give each block when a sound card would have."""
    due = time.monotonic()
    for block in blocks:
        due += 0 if block is None else len(block) / RATE
        time.sleep(max(0, due - time.monotonic()))
        yield block


def linger(room: Link, stop: threading.Event) -> None:
    """After a recording's end, let its last words be read."""
    for _ in range(LINGER_S * RATE // WINDOW):
        room.send(Pulse(room.orders().visit, time.monotonic(), lapel_db=HISS_DB))
        stop.wait(WINDOW / RATE)


def caption_live(
    pipeline: Pipeline, blocks: Blocks, stop: threading.Event, room: Link | None = None
) -> Generator[Event, None, None]:
    """Events as they happen, shown by the wall clock, until the sound ends or `stop` is set."""
    room = room or NoRoom()
    sound: Handover[Captured] = Handover(LONGEST_BACKLOG_S * RATE)
    recognition = Recognition(pipeline, room)
    captured = under_orders(takewhile(lambda _: not stop.is_set(), blocks), room)
    sound.fill_in_background(((each, len(each.sound) if each else 0) for each in captured), "capture")
    events: Handover[Event] = Handover(MOST_UNREAD_EVENTS)
    events.fill_in_background(((event, 1) for event in recognition.run(sound)), "recognition")
    try:
        for event in events:
            yield event or Gap(recognition.seconds)
    finally:  # the reader may have left early, and the threads must not outlive it
        stop.set()
        events.wait_for_writer()


def under_orders(blocks: Blocks, room: Link) -> Iterator[Captured | None]:
    """Sound is private or not by when it was spoken, however long it then waits, here or in the card."""
    spoken_after = math.inf  # unknown: the card has just started, so its first block is new
    for block in blocks:
        if block is None:
            spoken_after = math.inf
            yield None
            continue
        orders, seconds = room.orders(), len(block) / RATE
        spoken_after = min(spoken_after, time.monotonic() - seconds)
        yield Captured(block, orders.visit, orders.live_since is None or spoken_after < orders.live_since)
        spoken_after += SLOWEST_CLOCK * seconds


def peak_db(sound: np.ndarray) -> float:
    return float(20 * np.log10(np.ptp(sound) / 2 + 1e-9))  # a card's steady offset is no sound


class Recognition:
    """Tells the room from its own thread, so that a stalled terminal cannot hold up the picture."""

    def __init__(self, pipeline: Pipeline, room: Link) -> None:
        self._pipeline, self._room = pipeline, room
        self._began, self._visit = time.monotonic(), room.orders().visit
        self._has_listened = False
        self._lapel: list[np.ndarray] = []  # since the last pulse
        self._lapel_db = 0.0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def run(self, sound: Handover[Captured]) -> Iterator[Event]:
        try:
            for captured in sound:
                yield from self._follow_visit()
                if captured is None:
                    yield from self._told(self._pipeline.mark_gap())
                else:
                    yield from self._hear(captured, sound.waiting / RATE)
        except DeviceError:
            yield from self._told(self._pipeline.mark_gap(), NO_CARD)  # what came before is still shown
            raise
        yield from self._told(self._pipeline.flush())

    def _follow_visit(self) -> Iterator[Event]:
        if (visit := self._room.orders().visit) != self._visit:
            self._visit = visit
            if self._has_listened:
                self._pipeline.forget()
                self._has_listened = False
                yield NewVisit(self.seconds)

    def _hear(self, captured: Captured, backlog_s: float) -> list[Event]:
        is_private = captured.is_private or captured.visit != self._visit
        self._has_listened |= not is_private
        events = self._pipeline.feed(captured.sound, backlog_s, is_private=is_private)
        self._lapel.append(captured.sound[:, 0])
        if is_due := sum(map(len, self._lapel)) >= WINDOW:
            self._lapel_db = peak_db(np.concatenate(self._lapel))
            self._lapel.clear()
        return self._told(events) if events or is_due else []

    def _told(self, events: list[Event], fault: str = "") -> list[Event]:
        events = [
            each if isinstance(each, SpeakerChange) else replace(each, shown=self.seconds) for each in events
        ]
        speaker = self._pipeline.speaker
        self._room.send(Pulse(self._visit, time.monotonic(), speaker, self._lapel_db, tuple(events), fault))
        return events
