"""The whole pipeline, with the real model, through faults of the microphone and long waits."""

import numpy as np
import pytest

from daemon.asr.frontend.frontend import AcousticFrontend
from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.frontend.voicing_gate import PASS_BUDGET
from daemon.asr.pipeline import Pipeline
from daemon.asr.timing import RATE
from daemon.protocol.events import Gap, SegmentEnd, Unclear, Word
from tests.support import DEMO, DOCTOR_SAYS, GREETING, GREETING_WORDS, lapel_only, texts
from tests.support.bad_sounds import crackle, muted, restless_room, white

PROMPT_GREETING = GREETING[RATE // 10 :]  # its first word starts after half a second
ROOM = 0.001  # the demo's noise


class Counted:
    def __init__(self, network):
        self._network, self.pieces, self.passes = network, network.pieces, 0

    def run(self, features, memory):
        self.passes += 1
        return self._network.run(features, memory)


@pytest.fixture
def network(models):
    return Counted(models.network)


@pytest.fixture
def pipeline(models, network):
    return Pipeline(AcousticFrontend(EchoSeparator(), network), models.decoding.streaming_decoder)


def assert_captions(events, words):
    assert texts(events) == words
    assert not any(isinstance(event, Unclear) for event in events)


@pytest.mark.parametrize(("fault", "seconds"), [(muted, 20), (white, 10), (crackle, 60)])
def test_a_failed_microphone_gives_no_words_and_the_next_sentence_is_whole(pipeline, network, fault, seconds):
    events = pipeline.feed(GREETING[: int(1.2 * RATE)])  # it fails between two sentences of one record
    events += pipeline.feed(lapel_only(fault(seconds)))
    assert network.passes < 10
    events = [
        each for each in events if not (isinstance(each, Unclear) and each.start < 2)
    ]  # it touches speech
    assert_captions(events + list(pipeline.replay([PROMPT_GREETING])), GREETING_WORDS[:2] + GREETING_WORDS)


def test_static_while_the_patient_talks_neither_leaks_nor_hides_words_after_it(pipeline):
    call = DEMO[int(3.6 * RATE) : int(14.3 * RATE)].copy()
    spoilt = call.copy()
    spoilt[:, 0] = crackle(11)[: len(call)]
    assert_captions(list(pipeline.replay([spoilt, call])), DOCTOR_SAYS[7:23])


def test_an_overrun_in_the_patients_turn_leaks_nothing_and_the_next_sentence_is_whole(pipeline):
    events = list(
        pipeline.replay([DEMO[int(3.6 * RATE) : 5 * RATE], None, DEMO[7 * RATE : int(14.3 * RATE)]])
    )
    assert_captions(events, DOCTOR_SAYS[7:23])


def test_an_overrun_in_the_doctors_turn_leaves_the_next_sentence_whole(pipeline):
    events = list(pipeline.replay([GREETING[: 2 * RATE], None, PROMPT_GREETING]))
    [gap] = [n for n, event in enumerate(events) if isinstance(event, Gap)]
    assert_captions(events[gap:], GREETING_WORDS)


def test_ten_minutes_of_quiet_run_no_pass_and_change_no_word(pipeline, network):
    events = pipeline.feed(np.concatenate([GREETING, lapel_only(white(2, ROOM))]))
    before = network.passes
    events += pipeline.feed(lapel_only(white(600, ROOM)))
    assert network.passes == before
    assert_captions(events + list(pipeline.replay([PROMPT_GREETING])), 2 * GREETING_WORDS)


def test_a_restless_room_soon_stops_running_the_model_and_the_first_word_wakes_it(pipeline, network):
    events = pipeline.feed(lapel_only(restless_room(60)))
    assert PASS_BUDGET <= network.passes < 2 * PASS_BUDGET
    assert_captions(events + list(pipeline.replay([PROMPT_GREETING])), GREETING_WORDS)


def test_a_record_may_start_with_the_word_that_ended_the_last(pipeline):
    events = list(pipeline.replay([GREETING, GREETING[int(2.35 * RATE) :]]))
    first_end = next(n for n, event in enumerate(events) if isinstance(event, SegmentEnd))
    assert texts(events[:first_end])[-1:] == texts(events[first_end:]) == ["today"]


def test_doubtful_speech_is_shown_as_it_goes_and_its_end_waits_for_nothing(pipeline):
    speech = np.tile(GREETING[RATE // 2 : 3 * RATE, 0], 3)
    lapel = np.pad(speech, (RATE, 2 * RATE)) + white(10.5, 0.02)
    words = [event for event in pipeline.feed(lapel_only(lapel)) if isinstance(event, Word)]
    assert len(texts(words)) > 2 * len(GREETING_WORDS)
    assert texts(words)[-1] == "today"
    assert max(word.shown - word.end for word in words) < 2
