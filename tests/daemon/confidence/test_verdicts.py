"""From made-up frames to word events, with the shipped models."""

import pytest

from daemon.acoustics.passes import Pass
from daemon.events import MARKS, Stake, Word
from daemon.listener import Heard
from daemon.separation.speakers import Speaker
from tests.support import frames_of


def shown(words, heard):
    """In "a|b", b is a little less likely than a. Either may be empty. A word in brackets is faint."""
    pieces, frames = words.ear.pieces, []

    def cut(word):
        rest, parts = "▁" + word if word else "", []
        while rest:
            parts.append(max((piece for piece in pieces if rest.startswith(piece)), key=len))
            rest = rest.removeprefix(parts[-1])
        return parts

    for word in heard.split():
        first, *others = (cut(each.strip("[]")) for each in word.split("|"))
        for n in range(max(map(len, [first, *others]))):
            frame = {first[n] if n < len(first) else "": 0.5 if word.startswith("[") else 1}
            for other in others:
                frame.setdefault(other[n] if n < len(other) else "", 0.4)
            frames += [
                {piece: share / sum(frame.values()) for piece, share in frame.items()} if others else frame,
                "",
            ]
    transcriber = words.transcriber()
    record = Heard(Speaker.DOCTOR, Pass(0, frames_of(pieces, *frames), 0, None, None), ends_record=True)
    events = transcriber.transcribe(record, now=5) + transcriber.finish(now=5)
    return [event for event in events if isinstance(event, Word)]


def test_clear_speech_is_rated_and_its_stakes_are_named_without_doubt(models):
    words = shown(models.words, "do not take twenty five milligrams of metoprolol")
    assert all(0 < word.confidence < 1 and not word.doubtful for word in words)
    assert {word.text: word.stake for word in words if word.text not in MARKS} == {
        "Do": None,
        "not": Stake.NEGATION,
        "take": None,
        "25 mg": Stake.NUMBER,
        "of": None,
        "metoprolol": Stake.DRUG,
    }


@pytest.mark.parametrize(
    ("heard", "stake", "texts"),
    [
        ("take two|three milligrams daily", Stake.NUMBER, {"2 mg", "3 mg"}),
        ("take twenty five|four milligrams daily", Stake.NUMBER, {"25 mg", "24 mg"}),
        ("it is not|now safe", Stake.NEGATION, {"not", "now"}),
        ("we will start [clonazapine] today", Stake.DRUG, {"clonazapine", "clonazepam", "clozapine"}),
    ],
)
def test_a_doubtful_word_with_a_stake_is_flagged_and_its_rivals_are_written_out(models, heard, stake, texts):
    (word,) = (word for word in shown(models.words, heard) if word.doubtful)
    assert word.stake is stake
    assert texts <= {word.text, *word.rivals}
    assert word.confidence < 0.9


def test_a_not_that_may_have_been_missed_flags_its_neighbour(models):
    words = shown(models.words, "you should |not take it")
    (word,) = (word for word in words if word.doubtful)
    assert "not" not in [each.text for each in words]
    assert word.stake is Stake.NEGATION
    assert "not" in word.rivals[0].split()


def test_an_ordinary_word_in_doubt_has_less_confidence_but_alerts_nobody(models):
    clear, unsure = (shown(models.words, f"is it {word} your arm") for word in ("in", "in|on"))
    assert unsure[2].confidence < clear[2].confidence - 0.05
    assert not any(word.doubtful for word in unsure)


def test_a_clear_dose_still_offers_the_number_that_sounds_like_it(models):
    dose = shown(models.words, "take fifteen milligrams daily")[1]
    assert {"50 mg", "15 micrograms"} <= set(dose.rivals)


@pytest.mark.parametrize(
    ("heard", "is_doubtful"),
    [
        ("fourteen milligrams", True),
        ("fourteen units", False),
        ("forty milligrams", False),
        ("fifteen minutes", False),
    ],
)
def test_a_teen_before_the_m_of_a_dose_is_never_certain(models, heard, is_doubtful):
    assert shown(models.words, f"take {heard} daily")[1].doubtful == is_doubtful
