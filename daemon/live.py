"""Runs the pipeline against the clock. Capture, recognition and output each have a thread."""

import math
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from itertools import takewhile

import numpy as np

from daemon.capture.lasting import NoSound
from daemon.events import Event, Gap
from daemon.handover import Handover
from daemon.link import Link, NoRoom, Pulse
from daemon.minutes.patient import NewScribe
from daemon.pipeline import Pipeline
from daemon.recognition import Captured, Recognition
from daemon.units import RATE, WINDOW

LONGEST_BACKLOG_S = 30
MOST_UNREAD_EVENTS = 10_000
SLOWEST_CLOCK = 1.02  # a sound card's second, at worst
OLDEST_AFTER_BREAK_S = 0.2  # capture drops older sound
LINGER_S, HISS_DB = 3, -60

Blocks = Iterable[np.ndarray | NoSound | None]


def paced(blocks: Iterable[np.ndarray | None]) -> Iterator[np.ndarray | None]:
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
    pipeline: Pipeline,
    blocks: Blocks,
    stop: threading.Event,
    room: Link | None = None,
    new_scribe: NewScribe | None = None,
) -> Generator[Event, None, None]:
    """Events as they happen, shown by the wall clock, until the sound ends or `stop` is set."""
    room = room or NoRoom()
    sound: Handover[Captured | NoSound] = Handover(LONGEST_BACKLOG_S * RATE)
    recognition = Recognition(pipeline, room, new_scribe)
    captured = under_orders(takewhile(lambda _: not stop.is_set(), blocks), room)
    sound.fill_in_background(
        ((each, len(each.sound) if isinstance(each, Captured) else 0) for each in captured), "capture"
    )
    events: Handover[Event] = Handover(MOST_UNREAD_EVENTS)
    events.fill_in_background(((event, 1) for event in recognition.run(sound)), "recognition")
    try:
        for event in events:
            yield event or Gap(recognition.seconds)
    finally:  # the reader may have left early, and the threads must not outlive it
        stop.set()
        events.wait_for_writer()


def under_orders(blocks: Blocks, room: Link) -> Iterator[Captured | NoSound | None]:
    """Sound is private or not by when it was spoken, however long it then waits, here or in the card."""
    spoken_after, margin_s = math.inf, 0.0
    for block in blocks:
        if not isinstance(block, np.ndarray):
            spoken_after, margin_s = math.inf, OLDEST_AFTER_BREAK_S
            yield block
            continue
        orders, seconds = room.orders(), len(block) / RATE
        spoken_after, margin_s = min(spoken_after, time.monotonic() - seconds - margin_s), 0.0
        is_private = orders.live_since is None or spoken_after < orders.live_since
        yield Captured(block, orders.visit, is_private, spoken_after, orders.taking)
        spoken_after += SLOWEST_CLOCK * seconds
