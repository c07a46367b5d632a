"""Runs the pipeline against the clock. Capture, recognition and output each have a thread."""

import math
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from itertools import takewhile

import numpy as np

from daemon.asr.pipeline import Pipeline
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import Event, Gap
from daemon.protocol.recogniser import Link, NoRoom, RecogniserUpdate
from daemon.recogniser.capture.reconnect import NoSound
from daemon.recogniser.drop_queue import DropQueue
from daemon.recogniser.loop import CapturedBlock, RecognitionLoop
from daemon.recogniser.patient import NewRecogniser

LONGEST_BACKLOG_S = 30
MOST_UNREAD_EVENTS = 10_000
SLOWEST_CLOCK = 1.02  # the longest that a sound card's second may really last
OLDEST_AFTER_BREAK_S = 0.2  # capture drops older sound
LINGER_S, HISS_DB = 3, -60

Blocks = Iterable[np.ndarray | NoSound | None]


def paced(blocks: Iterable[np.ndarray | None]) -> Iterator[np.ndarray | None]:
    """Yields each block when a sound card would have."""
    due = time.monotonic()
    for block in blocks:
        due += 0 if block is None else len(block) / RATE
        time.sleep(max(0, due - time.monotonic()))
        yield block


def linger(room: Link, stop: threading.Event) -> None:
    """Keeps the room alive after a recording ends, so that its last words can be read."""
    for _ in range(LINGER_S * RATE // WINDOW):
        room.send(RecogniserUpdate(room.recogniser_control().stream, time.monotonic(), lapel_db=HISS_DB))
        stop.wait(WINDOW / RATE)


def caption_live(
    pipeline: Pipeline,
    blocks: Blocks,
    stop: threading.Event,
    room: Link | None = None,
    new_recogniser: NewRecogniser | None = None,
) -> Generator[Event, None, None]:
    """Yields events as they happen, timed by the real clock, until the sound ends or `stop` is set."""
    room = room or NoRoom()
    sound: DropQueue[CapturedBlock | NoSound] = DropQueue(LONGEST_BACKLOG_S * RATE)
    recognition = RecognitionLoop(pipeline, room, new_recogniser)
    captured = with_privacy(takewhile(lambda _: not stop.is_set(), blocks), room)
    sound.fill_in_background(
        ((each, len(each.sound) if isinstance(each, CapturedBlock) else 0) for each in captured), "capture"
    )
    events: DropQueue[Event] = DropQueue(MOST_UNREAD_EVENTS)
    events.fill_in_background(((event, 1) for event in recognition.run(sound)), "recognition")
    try:
        for event in events:
            yield event or Gap(recognition.seconds)
    finally:  # the reader may have left early, and the threads must not outlive it
        stop.set()
        events.wait_for_writer()


def with_privacy(blocks: Blocks, room: Link) -> Iterator[CapturedBlock | NoSound | None]:
    """Marks each block as private if it was spoken during a pause, however long it has since waited."""
    spoken_after, margin_s = math.inf, 0.0
    for block in blocks:
        if not isinstance(block, np.ndarray):
            spoken_after, margin_s = math.inf, OLDEST_AFTER_BREAK_S
            yield block
            continue
        control, seconds = room.recogniser_control(), len(block) / RATE
        spoken_after, margin_s = min(spoken_after, time.monotonic() - seconds - margin_s), 0.0
        is_private = control.live_since is None or spoken_after < control.live_since
        yield CapturedBlock(block, control.stream, is_private, spoken_after, control.transcript)
        spoken_after += SLOWEST_CLOCK * seconds
