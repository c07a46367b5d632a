"""Faults of the lapel, through a pipeline whose model hears nothing."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from daemon.asr.frontend.frontend import FrontendOutput
from daemon.asr.loader import KNOWN_CLIP
from daemon.asr.pipeline import Pipeline
from daemon.asr.timing import RATE
from daemon.protocol.events import Gap, Speaker
from daemon.protocol.recogniser import NoRoom
from daemon.recogniser.loop import CapturedBlock, RecognitionLoop
from tests.support import DEMO, lapel_only
from tests.support.bad_sounds import white

TONE = 0.2 * np.sin(np.arange(RATE) / 10)
WORD = TONE * np.linspace(1, 0, RATE) ** 2  # it starts at once, and fades
HISS, SILENCE = white(2, 0.001), np.zeros(RATE)


def deaf_pipeline():
    frontend = SimpleNamespace(
        accept_audio=lambda *_, **__: FrontendOutput(Speaker.PAUSE), forget=lambda: None
    )
    streaming_decoder = SimpleNamespace(
        decode_step=lambda *_: [], finish=lambda _: [], break_off=lambda now: [Gap(now)]
    )
    return Pipeline(frontend, lambda: streaming_decoder)


def in_blocks(sound, block):
    return np.split(sound, range(block, len(sound), block))


def gaps_in(sound, block=math.inf):
    return list(deaf_pipeline().replay(in_blocks(sound, min(block, len(sound)))))


def lapel(*sounds):
    return lapel_only(np.concatenate(sounds))


@pytest.mark.parametrize(("start_s", "end_s", "cuts"), [(0, 0, 0), (32.0, 32.25, 2), (3.2, 8.5, 0)])
def test_only_a_mute_inside_the_doctors_speech_is_a_cut(start_s, end_s, cuts):
    sound = DEMO.copy()
    sound[int(start_s * RATE) : int(end_s * RATE), 0] = 0
    assert len(gaps_in(sound)) == cuts


def test_a_switchs_click_is_no_speech():
    assert not gaps_in(lapel(HISS, SILENCE, np.hanning(200), SILENCE))


def test_a_lapel_that_was_muted_in_a_pause_and_returns_in_a_word_is_cut():
    assert len(gaps_in(lapel(HISS, SILENCE, WORD))) == 1


def test_speech_that_always_starts_from_digital_silence_is_whole():
    assert not gaps_in(lapel(*[SILENCE, WORD, HISS[: RATE // 2]] * 3))
    assert not gaps_in(lapel(SILENCE, soundfile.read(KNOWN_CLIP)[0], SILENCE))


def test_the_pipelines_own_silence_is_no_dropout():
    pipeline, (first, second) = deaf_pipeline(), np.split(lapel(HISS, TONE, TONE), [3 * RATE + 800])
    events = pipeline.feed(first)
    pipeline.forget()
    assert events + pipeline.feed(second[:-800]) + pipeline.flush() == []


@pytest.mark.parametrize("block", [441, 1600, 4001])
def test_replay_and_run_mark_the_same_dropouts_and_static_in_blocks_of_any_size(block):
    sound = lapel(HISS, TONE[:9000], SILENCE, WORD, HISS, white(3), HISS)
    assert len(gaps_in(sound)) == 3
    assert gaps_in(sound, block) == gaps_in(sound)

    class Card(list):
        waiting = 0

    card = Card(CapturedBlock(each, stream=0.0, is_private=False) for each in in_blocks(sound, block))
    assert [event.type for event in RecognitionLoop(deaf_pipeline(), NoRoom()).run(card)] == 3 * ["gap"]
