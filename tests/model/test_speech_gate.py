"""From made-up frames, whose kinds of sound are scripted, to what the patient reads."""

import pytest

from daemon.protocol.events import MARKS, Unclear
from daemon.text.phrases import note_of
from tests.support import shown_for, spelt


def read(words, *parts):
    """Each part is what the model spells, and the kind of sound that it is."""
    frames = [spelt(words.matcher.pieces, heard) for heard, _ in parts]
    kinds = "".join(kind * len(each) for each, (_, kind) in zip(frames, parts, strict=True))
    events = shown_for(words, sum(frames, []), kinds)  # noqa: RUF017
    texts = (note_of(each) if isinstance(each, Unclear) else each.text for each in events)
    return " ".join(text for text in texts if text not in MARKS).lower()


LULL = ("______", "_")


@pytest.mark.parametrize(
    ("parts", "caption"),
    [
        ([LULL, ("thank you", "n"), LULL], ""),
        ([LULL, ("______", "h"), LULL], ""),
        ([LULL, ("___", "e"), LULL], "[unclear]"),
        ([LULL, ("oh __", "e"), LULL], "[unclear]"),
        ([("_______", "n"), ("more than six", "e")], "[unclear] more than 6"),
        ([("you must", "e"), ("____", "n"), ("drive today", "e")], "you must [unclear] drive today"),
        ([("you must", "e"), ("__ [now] __", "n"), ("drive", "e")], "you must [unclear] drive"),
        ([("_______", "n"), LULL, LULL, ("more than six", "e")], "more than 6"),
        ([("take the ______________ at night", "e")], "take the [unclear] at night"),
        ([("take the ___ blue one", "e")], "take the blue one"),
        ([LULL, ("semaglutide", "f"), LULL], "semaglutide"),
        ([("tomorrow lucentis the dose of can", "f")], "[another language]"),
        (
            [("take it with food every day", "e"), LULL, ("tomorrow con la comida cada dia", "f")],
            "take it with food every day [another language]",
        ),
        (
            [("please see", "e"), ("doctor", "f"), ("on monday morning", "e")],
            "please see doctor on monday morning",
        ),
    ],
)
def test_only_english_is_shown_and_other_speech_leaves_a_mark(models, parts, caption):
    assert read(models.decoding, *parts) == caption


@pytest.mark.parametrize(
    ("heard", "caption"),
    [("oh shit that hurts", "oh shit that hurts"), ("a [shit] of paper", "a [unclear] of paper")],
)
def test_an_obscenity_is_shown_only_where_the_sound_leaves_no_doubt(models, heard, caption):
    assert read(models.decoding, (heard, "e")) == caption


def test_a_drug_said_alone_is_shown_however_faintly_it_was_spelt(models):
    frames = spelt(models.decoding.matcher.pieces, "metformin")
    frames[2] = {next(iter(frames[2])): 0.2, "": 0.15, "a": 0.15, "e": 0.15, "i": 0.15, "u": 0.2}
    assert shown_for(models.decoding, frames)[0].text == "Metformin"
