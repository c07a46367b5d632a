import threading

import pytest

from daemon.events import Gap
from daemon.handover import Handover
from daemon.live import caption_live
from hw.errors import DeviceError
from tests.support import GREETING, GREETING_WORDS, texts


def test_a_stalled_reader_never_holds_up_the_writer_and_is_told_of_the_loss():
    handover, written = Handover(capacity=4), threading.Event()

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
