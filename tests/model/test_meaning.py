"""The whole pipeline, with the real model and classifier, on faults that change what the patient reads."""

import re

import numpy as np
import pytest
import soundfile

from daemon.asr.timing import RATE
from daemon.protocol.events import Unclear, Word
from tests.support import DEMO, caption_of, lapel_only, needs_shared
from tools.lab.measure.yardstick import SHARED
from tools.lab.speech import debian_sounds
from tools.lab.speech.clips import Clip, at_speech_level, clips_of, in_turn, on_lapel, rub, trimmed


def replay(models, sound):
    return [each for each in models.pipeline().replay([sound]) if isinstance(each, Word | Unclear)]


def in_a_room(models, clips):
    return replay(models, on_lapel(in_turn(clips, pause_s=2)).sound.astype(np.float32))


@pytest.mark.parametrize("seed", range(3))
def test_words_under_a_rub_leave_a_mark_where_they_were(models, seed):
    [dose] = (each for each in replay(models, DEMO) if isinstance(each, Word) and each.text == "500 mg")
    sound, noise = (
        DEMO[int((dose.start - 2) * RATE) : int((dose.end + 3) * RATE)].copy(),
        rub(np.random.default_rng(seed)),
    )
    sound[2 * RATE :][: len(noise), 0] += 4 * at_speech_level(noise)
    marks = [each for each in replay(models, sound.clip(-1, 1)) if isinstance(each, Unclear)]
    assert {each.another_language for each in marks} == {False}
    assert marks[0].start == pytest.approx(2.2, abs=0.6)


def test_rubs_and_knocks_alone_give_nothing(models):
    rng = np.random.default_rng(7)
    assert in_a_room(models, (Clip("", rub(rng).clip(-1, 1)) for _ in range(6))) == []


def test_another_language_gives_its_note_and_english_then_resumes(models):
    paths = [*debian_sounds.prompts("es", 3.0, 5.0)[:2], debian_sounds.PROMPTS / "en/agent-pass.g722"]
    events = in_a_room(
        models, (Clip("", at_speech_level(trimmed(debian_sounds.read(each)))) for each in paths)
    )
    assert any(isinstance(each, Unclear) and each.another_language for each in events)
    # A first word may be shown before there is enough sound to tell the language.
    assert re.match(r"(\w+\. )?Please .* your password", caption_of(events))


@needs_shared
def test_sneezes_give_nothing(models):
    assert in_a_room(models, list(clips_of(SHARED / "corpus/sounds/sneezes.mp3"))[:8]) == []


@needs_shared
def test_no_zero_is_lost_unmarked(models):
    sound = soundfile.read(SHARED / "reported/sound/point_oh.flac", dtype="float32")[0]
    events = replay(models, sound if sound.ndim > 1 else lapel_only(sound))
    decimals = [each for each in events if isinstance(each, Word) and each.text.startswith("0.")]
    assert len(decimals) == 5
    assert all(each.text.startswith("0.0") for each in decimals)
