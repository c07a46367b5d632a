import re

import numpy as np
import pytest

from models.language.text import spoken_words
from tests.support import needs_shared
from tools.lab.measure.yardstick import SHARED
from tools.lab.speech.respelling import (
    STRESS,
    phonemes_of,
    respellings,
    with_drugs_respelt,
    with_letter_a_respelt,
)
from tools.lab.train.instructions import InstructionWriter
from tools.lab.train.material import split


def test_each_respelling_has_one_stress_and_a_vowel_in_each_syllable():
    for way in (way for ways in respellings().values() for way in ways):
        assert [each.isupper() for each in way.split("-")].count(True) == 1, way
        assert all(re.search("[aeiou]", each.lower()) for each in way.split("-")), way
        assert phonemes_of(way).count(STRESS) == 1, way


@pytest.mark.parametrize(
    ("text", "respelt"),
    [("Take Advil, then rest.", "Take [[{}]] then rest."), ("A dose of Advil,", "A dose of [[{}]]")],
)
def test_a_drug_keeps_its_mark_inside_the_brackets(text, respelt):
    found = with_drugs_respelt(with_letter_a_respelt(text), np.random.default_rng(0))
    assert found == respelt.format(phonemes_of("AD-vil") + ",")


@needs_shared
def test_instructions_are_plain_words_and_rich_in_teens():
    writer = InstructionWriter(SHARED / "corpus", np.random.default_rng(0))
    text = " ".join(writer.instruction() for _ in range(1500))
    assert re.fullmatch(r"[A-Za-z' ,.?]+", text)
    words = spoken_words(text)
    assert sum(word.endswith("teen") for word in words) > 50


@needs_shared
def test_the_adapter_leaves_recordings_for_the_confidence_model():
    learned, held_out = split(SHARED / "corpus/train")
    assert (len(learned), len(held_out), len({*learned, *held_out})) == (16, 5, 21)
