import json
from dataclasses import replace

import numpy as np
import pytest

from daemon.asr.offline.formats import CUE_LETTERS, Transcript, TranscriptFormat
from daemon.asr.offline.turns import Turn, turns_of
from daemon.protocol.events import Speaker, Word
from models.files import ModelError
from models.language.documents import read_lines
from tests.support import words_of

DOCTOR, PATIENT = Speaker.DOCTOR, Speaker.PATIENT


def spoken(text, start):
    """A word each half second."""
    return [Word(each, start + n / 2, start + n / 2 + 0.4, 0, 0.9) for n, each in enumerate(text.split())]


def lines(words):
    return [turn.line for turn in turns_of(words)]


def test_a_line_is_one_line_whatever_its_text():
    assert Turn(DOCTOR, 3662.9, 3670, "Take\n25 mg.").line == "[01:01:02] Doctor: Take 25 mg."


def test_an_interruption_never_parts_a_sentence():
    doctor, patient = spoken("Do not take two . Take one .", 0), spoken("Okay .", 0.7)
    assert lines({DOCTOR: doctor, PATIENT: patient}) == [
        "[00:00:00] Doctor: Do not take two.",
        "[00:00:00] Patient: Okay.",
        "[00:00:02] Doctor: Take one.",
    ]


def test_a_long_silence_starts_a_new_line():
    words = spoken("Sit . Breathe .", 0) + spoken("Good .", 60)
    assert lines({DOCTOR: words}) == ["[00:00:00] Doctor: Sit. Breathe.", "[00:01:00] Doctor: Good."]


@pytest.mark.parametrize("form", TranscriptFormat)
def test_a_doubtful_dose_is_marked_whole(form):
    words = spoken("Take 2 tablets .", 0)
    words[1] = replace(words[1], doubtful=True)
    assert "Take 2 tablets [?]." in form.written(Transcript(turns_of({DOCTOR: words}), 2, "line"))


@pytest.mark.parametrize("seed", range(20))
def test_every_format_keeps_every_word_of_both_speakers_in_order(seed, tmp_path):
    rng = np.random.default_rng(seed)
    words = {DOCTOR: [], PATIENT: []}
    for said in words.values():
        for _ in range(8):
            text = " ".join(rng.choice(["cough", "night", "pain"], rng.integers(1, 30)))
            said += spoken(
                text + rng.choice([" .", " ?", ""]), (said[-1].end if said else 0) + rng.uniform(0, 12)
            )
    transcript = Transcript(turns_of(words), 200, "line")
    stored = json.loads(TranscriptFormat.JSON.written(transcript))
    assert stored["version"] == 1
    for speaker, said in words.items():
        expected = words_of(" ".join(word.text for word in said))
        timed = [word for turn in stored["turns"] if turn["speaker"] == speaker for word in turn["words"]]
        assert words_of(" ".join(word["text"] for word in timed)) == expected
        for form in TranscriptFormat.TEXT, TranscriptFormat.VTT:
            (tmp_path / "a").write_text(form.written(transcript))
            read = [
                line.text for line in read_lines(tmp_path / "a") if line.is_patients == (speaker is PATIENT)
            ]
            assert words_of(" ".join(read)) == expected
    cues = [cue.splitlines() for cue in TranscriptFormat.VTT.written(transcript).split("\n\n")[1:]]
    assert [times for times, _ in cues] == sorted(times for times, _ in cues)
    assert all(len(text.split(">")[1]) <= CUE_LETTERS for _, text in cues)


def test_webvtt_has_voices_and_escapes_text():
    turns = turns_of({PATIENT: spoken("A&E <b>", 3599.9996)})
    assert TranscriptFormat.VTT.written(Transcript(turns, 3602, "line")) == (
        "WEBVTT\n\n01:00:00.000 --> 01:00:00.900\n<v Patient>A&amp;E &lt;b&gt;\n"
    )


def test_a_profile_cannot_learn_from_voices_that_were_not_told_apart(tmp_path):
    turns = turns_of({Speaker.BOTH: spoken("Any cough ? I cough a lot .", 0)})
    (tmp_path / "a.txt").write_text(TranscriptFormat.TEXT.written(Transcript(turns, 4, "mono")))
    with pytest.raises(ModelError, match="cannot tell who spoke"):
        read_lines(tmp_path / "a.txt")
