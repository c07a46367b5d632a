"""Runs the pipeline against the clock. Capture, recognition and output each have a thread."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from daemon.events import Event, Gap, SpeakerChange
from daemon.handover import Handover
from daemon.pipeline import Pipeline
from daemon.units import RATE
from hw.errors import DeviceError

LONGEST_BACKLOG_S = 30
MOST_UNREAD_EVENTS = 10_000

Blocks = Iterable[np.ndarray | None]


def paced(blocks: Blocks) -> Iterator[np.ndarray | None]:
    """Give each block when a sound card would have."""
    due = time.monotonic()
    for block in blocks:
        due += 0 if block is None else len(block) / RATE
        time.sleep(max(0, due - time.monotonic()))
        yield block


def caption_live(pipeline: Pipeline, blocks: Blocks, stop: threading.Event) -> Generator[Event, None, None]:
    """Events as they happen, shown by the wall clock, until the sound ends or `stop` is set."""
    began = time.monotonic()
    sound: Handover[np.ndarray] = Handover(LONGEST_BACKLOG_S * RATE)
    captured = takewhile(lambda _: not stop.is_set(), blocks)
    sound.fill_in_background(((block, 0 if block is None else len(block)) for block in captured), "capture")

    def stamped(event: Event) -> Event:
        return event if isinstance(event, SpeakerChange) else replace(event, shown=time.monotonic() - began)

    events: Handover[Event] = Handover(MOST_UNREAD_EVENTS)
    events.fill_in_background(((stamped(event), 1) for event in _recognise(pipeline, sound)), "recognition")
    try:
        for event in events:
            yield event or stamped(Gap(0))
    finally:  # the reader may have left early, and the threads must not outlive it
        stop.set()
        events.wait_for_writer()


def _recognise(pipeline: Pipeline, sound: Handover[np.ndarray]) -> Iterator[Event]:
    try:
        for block in sound:
            yield from pipeline.mark_gap() if block is None else pipeline.feed(block, sound.waiting / RATE)
    except DeviceError:
        yield from pipeline.mark_gap()  # what was said before the fault is still shown
        raise
    yield from pipeline.flush()
