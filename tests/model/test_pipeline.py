"""The whole pipeline, with the real model."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from daemon.asr.frontend.frontend import HOP, LONGEST_HOP, AcousticFrontend
from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.loader import DecoderModels
from daemon.asr.pipeline import Pipeline
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import MARKS, Gap, Rate, SpeakerChange, Unclear, Word
from daemon.text.phrases import phrases_of
from tests.support import (
    DEMO,
    DOCTOR_SAYS,
    GREETING,
    GREETING_WORDS,
    caption_of,
    lapel_only,
    needs_shared,
    texts,
)
from tools.lab.measure import yardstick
from tools.lab.measure.decoding import decode_each_way
from tools.lab.measure.trials import noises


def replay(models, *blocks):
    return list(models.pipeline().replay(blocks))


@pytest.mark.parametrize("gain", [1, 0.1, 10**0.5])
def test_the_demo_shows_every_word_of_the_doctors_and_none_of_the_patients(models, gain):
    events = replay(models, (DEMO * [gain, 1]).clip(-1, 1))
    assert texts(events) == DOCTOR_SAYS
    caption = caption_of(events)
    assert all(
        each in caption for each in ("today? I am", "that. Have", "breath? It", "not. Take 500 mg of amox")
    )
    words = [event for event in events if isinstance(event, Word) and event.text not in MARKS]
    assert all(word.start < word.end <= word.shown for word in words)
    assert np.median([word.shown - word.end for word in words]) < 0.8
    assert all(a.start < b.start and a.shown <= b.shown for a, b in pairwise(words))
    assert 130 < np.median([event.words_a_minute for event in events if isinstance(event, Rate)]) < 220
    assert not any(isinstance(event, Unclear) for event in events)


@pytest.mark.parametrize("block", [160, 4001])
def test_block_size_changes_no_event(models, block):
    assert replay(models, *np.split(GREETING, range(block, len(GREETING), block))) == replay(models, GREETING)


def test_noise_gives_no_words_and_does_not_harm_the_speech_after_it(models):
    noise = lapel_only(np.concatenate(list(noises(8).values())))
    events = replay(models, noise, GREETING, noise, GREETING)
    assert texts(events) == 2 * GREETING_WORDS
    assert not any(isinstance(event, Unclear) for event in events)


def test_sound_that_starts_and_ends_with_the_speech_loses_no_word(models):
    loud = np.flatnonzero(np.abs(GREETING[:, 0]) > 0.01)
    assert texts(replay(models, GREETING[loud[0] : loud[-1]])) == GREETING_WORDS


def test_lost_sound_is_marked_between_the_words_around_it(models):
    events = replay(models, GREETING, None, GREETING)
    [gap] = [n for n, event in enumerate(events) if isinstance(event, Gap)]
    assert texts(events[:gap]) == texts(events[gap:]) == GREETING_WORDS


def test_a_long_record_loses_and_doubles_nothing(models):
    assert texts(replay(models, *[GREETING[RATE // 4 :]] * 5)) == 5 * GREETING_WORDS


def test_a_backlog_buys_longer_hops_up_to_the_cap(models):
    windows = np.tile(GREETING[2 * WINDOW : 34 * WINDOW], (2, 1)).reshape(-1, WINDOW, 2)  # one record

    def hops(backlog_s):
        frontend = AcousticFrontend(EchoSeparator(), models.network)
        return set(
            np.diff(
                [n for n, each in enumerate(windows) if frontend.accept_audio(*each.T, backlog_s).new_pass]
            )
        )

    assert min(hops(0)) == np.ceil(HOP * 0.8)
    assert hops(60) == {LONGEST_HOP * 0.8}


def test_longer_hops_give_the_same_words(models):
    pipeline = models.pipeline()
    assert texts(pipeline.feed(DEMO, backlog_s=60) + pipeline.flush()) == DOCTOR_SAYS


@needs_shared
@pytest.mark.parametrize(("scene", "figure", "limit"), [("hard", "wer", 12), ("listening", "leaked", 0)])
def test_a_real_interview_by_the_yardstick(scene, figure, limit, tmp_path):
    wav = yardstick.stage(scene, yardstick.SHARED / "corpus/train/CAR0003.mp3", tmp_path)
    yardstick.Staged.read(wav).first(60).write(wav)
    decode_each_way(wav)
    figures = yardstick.score([wav], ".jsonl")
    assert figures["patient_words"] > 30
    assert figures[figure] <= limit


@pytest.mark.parametrize("backlog_s", [0, 60])
def test_nothing_said_in_private_is_shown_but_all_around_it_is(models, backlog_s):
    pipeline = models.pipeline()
    before = pipeline.feed(GREETING, backlog_s)
    private = pipeline.feed(DEMO[len(GREETING) : 17 * RATE + 777], backlog_s, is_private=True)
    after = pipeline.feed(GREETING, backlog_s) + pipeline.flush()
    assert texts(before + private) == texts(after) == GREETING_WORDS
    assert {"doctor", "patient"} <= {event.speaker for event in private if isinstance(event, SpeakerChange)}
    assert not any(isinstance(event, Gap) for event in before + private + after)


LAST_TURN = DEMO[30 * RATE : 37 * RATE]  # "It should not. Take five hundred milligrams of amoxicillin..."


@pytest.mark.parametrize("cut_s", [2.1, 2.3])
@pytest.mark.parametrize("private_half", [0, 1])
def test_a_button_in_the_middle_of_a_dose_shows_a_gap_and_no_other_dose(models, cut_s, private_half):
    pipeline, halves = models.pipeline(), enumerate(np.split(LAST_TURN, [int(cut_s * RATE)]))
    events = [event for n, half in halves for event in pipeline.feed(half, is_private=n == private_half)]
    caption = " ".join(phrase.text for phrase in phrases_of(events + pipeline.flush())).strip()
    assert (caption.endswith if private_half else caption.startswith)("[words missing]")
    assert not re.search(r"\b(5|100|five|hundred)\b|\. \[", caption, re.IGNORECASE)


def test_a_new_visit_starts_as_if_nothing_had_been_said(models):
    pipeline = models.pipeline()
    pipeline.feed(DEMO[: int(11.5 * RATE)])  # to the middle of a sentence
    assert (models.decoding.graph.tables.cache.histories >= 0).any()
    pipeline.forget()
    assert not (models.decoding.graph.tables.cache.histories >= 0).any()
    assert caption_of(pipeline.replay([GREETING])).startswith("Good morning")


def test_speech_that_the_model_makes_nothing_of_is_marked_unclear(models):
    class Deaf:
        pieces = models.network.pieces

        def run(self, features, memory):
            log_probs = models.network.run(features, memory)
            log_probs[:, :-1], log_probs[:, -1] = -30, 0
            return log_probs

    events = Pipeline(AcousticFrontend(EchoSeparator(), Deaf()), models.decoding.streaming_decoder).replay(
        [GREETING]
    )
    assert [event.type for event in events if isinstance(event, Unclear | Word)] == ["unclear"]


def test_new_words_in_mid_sentence_lose_nothing_and_serve_the_next_record(models, knowledge):
    terms = {**knowledge.terms, "amoxicillin": replace(knowledge.terms["amoxicillin"], written="AMOXICILLIN")}
    words = DecoderModels.of(replace(knowledge, terms=terms), models.network.pieces)
    pipeline, (first, second) = models.pipeline(), np.split(GREETING, [2 * RATE])
    events = pipeline.feed(first)
    pipeline.renew(models.network, words.streaming_decoder)
    events += pipeline.feed(second) + pipeline.feed(DEMO[len(GREETING) : 8 * RATE])
    assert texts(events) == GREETING_WORDS
    assert (words.graph.tables.cache.histories < 0).all()
    assert "AMOXICILLIN" in caption_of(pipeline.replay([LAST_TURN]))
    assert (words.graph.tables.cache.histories >= 0).any()
