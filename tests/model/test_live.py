import math
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from daemon.asr.timing import RATE
from daemon.protocol.events import Gap, NewVisit
from daemon.protocol.recogniser import RecogniserControl
from daemon.recogniser.drop_queue import DropQueue
from daemon.recogniser.live import caption_live, with_privacy
from daemon.recogniser.loop import CapturedBlock, RecognitionLoop
from hw.errors import DeviceError
from tests.support import DEMO, GREETING, GREETING_WORDS, texts


def test_a_stalled_reader_never_holds_up_the_writer_and_is_told_of_the_loss():
    handover, written = DropQueue(capacity=4), threading.Event()

    def items():
        yield from ((n, 1) for n in range(10))
        written.set()

    handover.fill_in_background(items(), "writer")
    assert written.wait(timeout=30)
    assert list(handover) == [None, 8, 9]


def test_words_heard_before_a_device_fails_are_still_shown(models):
    def failing_card():
        yield GREETING
        raise DeviceError("unplugged")

    events = []
    with pytest.raises(DeviceError, match="unplugged"):
        events.extend(caption_live(models.pipeline(), failing_card(), threading.Event()))
    assert texts(events) == GREETING_WORDS
    assert isinstance(events[-1], Gap)


def test_sound_that_waited_in_the_card_during_a_pause_stays_private(monkeypatch):
    clock, room = (
        SimpleNamespace(now=0.0),
        SimpleNamespace(recogniser_control=lambda: RecogniserControl(stream=0, live_since=0)),
    )
    monkeypatch.setattr("daemon.recogniser.live.time", SimpleNamespace(monotonic=lambda: clock.now))

    def card():
        """This process is stopped from 0.1 s to 1.1 s. The doctor pauses, and resumes at 0.75 s."""
        for n in range(1, 14):
            clock.now = 0.1 if n == 1 else max(1.1, n / 10)
            yield np.zeros((RATE // 10, 2))
            room.recogniser_control = lambda: RecogniserControl(stream=0, live_since=0.75)

    assert [each.is_private for each in with_privacy(card(), room)] == [False] + 7 * [True] + 5 * [False]


def test_a_new_visit_drops_the_open_sentence_and_the_backlog(models):
    pulses, first, pipeline = [], RecogniserControl(stream=1, live_since=-math.inf), models.pipeline()
    room = SimpleNamespace(recogniser_control=lambda: first, send=pulses.append)

    class Backlog:
        waiting = 0

        def __iter__(self):
            yield CapturedBlock(DEMO[: int(11.5 * RATE)], stream=1, is_private=False)
            room.recogniser_control = lambda: RecogniserControl(stream=2, live_since=-math.inf)
            yield CapturedBlock(DEMO[int(11.5 * RATE) : 17 * RATE], stream=1, is_private=False)
            yield CapturedBlock(GREETING, stream=2, is_private=False)

    events = list(RecognitionLoop(pipeline, room).run(Backlog()))
    assert sum(isinstance(event, NewVisit) for event in events) == 1
    assert (
        texts([event for update in pulses if update.stream == 2 for event in update.events]) == GREETING_WORDS
    )
