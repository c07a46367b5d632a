import math
import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import Gap, Word
from daemon.protocol.recogniser import OpenTranscript, RecogniserControl
from daemon.recogniser.loop import CapturedBlock, RecognitionLoop
from daemon.recogniser.patient_queue import LONGEST_QUEUE_S, PatientQueue
from tests.support import DEMO, SCRIPT, texts, words_of


@pytest.mark.parametrize("seed", range(20))
def test_all_speech_comes_out_in_order_in_short_slices_or_its_loss_is_marked(seed):
    rng, queue, spoken, slices = random.Random(seed), PatientQueue(), set(), []
    labels = [False] + [each for n in range(30) for each in [n % 2 == 0] * rng.choice([1, 9, 40, 300])]
    is_starved, longest_s = seed % 2, rng.choice([1.5, 4])
    for n, is_speech in enumerate(labels):
        queue.add(1.0, n / 10, np.arange(n * WINDOW, (n + 1) * WINDOW, dtype=float), is_speech=is_speech)
        spoken |= {n} if is_speech else set()
        if queue and not is_starved:
            slices.append(queue.take(longest_s))
    queue.cut()
    while queue:
        slices.append(queue.take(longest_s))
    heard = [each for each in slices if each.sound is not None]
    assert all(each.sound[0] == pytest.approx(each.start * RATE, abs=0.1) for each in heard)
    assert all(each.samples <= longest_s * RATE for each in heard)
    assert [each.start for each in heard] == sorted(each.start for each in heard)
    lost = spoken - {int(sample) // WINDOW for each in heard for sample in each.sound[::100]}
    assert not lost or (is_starved and slices[0].sound is None)
    assert not is_starved or sum(each.samples for each in heard) < 1.2 * LONGEST_QUEUE_S * RATE


class Played:
    waiting = 0

    def __init__(self, seconds, captured):
        self._windows, self._captured = np.split(DEMO[: seconds * RATE], seconds * 10), captured

    def __iter__(self):
        return (self._captured(window, n / 10) for n, window in enumerate(self._windows))


def recognised(pipeline, new_recogniser, sound):
    pulses = []
    room = SimpleNamespace(
        recogniser_control=lambda: RecogniserControl(stream=1, live_since=-math.inf), send=pulses.append
    )
    events = list(RecognitionLoop(pipeline, room, new_recogniser).run(sound))
    return events, [event for update in pulses for words in update.patient for event in words.events]


def test_the_patient_is_recognised_between_the_doctors_records_and_reaches_no_caption(models):
    pipeline, rests = models.pipeline(), []

    class Watched(OfflineRecogniser):
        def recognise(self, segment):
            rests.append(pipeline.is_at_rest)
            return super().recognise(segment)

    sound = Played(
        9, lambda window, at: CapturedBlock(window, 1, False, 100 + at, OpenTranscript(5.0, 100.0))
    )
    events, patients = recognised(pipeline, partial(Watched, models), sound)
    said = words_of(next(text for speaker, _, text in SCRIPT if speaker == "patient"))
    assert texts(patients)[:5] == said[:5]
    assert 103 < patients[0].start < 106
    assert said[3] not in texts(events)
    assert set(rests) == {True}


def test_no_sound_from_before_it_was_on_or_from_a_pause_reaches_the_scribe(models):
    heard = []
    scribe = SimpleNamespace(
        close=list, recognise=lambda segment: heard.append((segment.start, segment.end)) or []
    )

    def captured(window, at):
        taking = None if at < 4.5 else OpenTranscript(5.0, 5.0 if at < 6 else 6.5)
        return CapturedBlock(window * [0, 1], 1, 5.55 < at < 6.25, at, taking)

    _, patients = recognised(models.pipeline(), lambda: scribe, Played(8, captured))
    assert len(heard) == 2
    assert all((start > 4.99 and end < 5.61) or start > 6.49 for start, end in heard)
    assert {type(each) for each in patients} == {Gap}


def test_a_scribe_that_fails_costs_a_mark_and_no_caption(models):
    sound = Played(6, lambda window, at: CapturedBlock(window, 1, False, at, OpenTranscript(5.0, 0.0)))
    events, patients = recognised(models.pipeline(), lambda: {}["word"], sound)
    assert any(isinstance(each, Word) for each in events)
    assert {type(each) for each in patients} == {Gap}
