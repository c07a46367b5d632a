import random
import re
import sys

import pytest

from hw.encoder import cea608
from hw.text.folding import PLAIN, fold


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("25 µg or 25μg", "25 mcg or 25mcg"),
        ("80 µmol/L", "80 micromol/L"),
        ("1½ tablets", "1 1/2 tablets"),
        ("take ½.", "take 1/2."),
        ("(¼) ¾5", "(1/4) 3/4 5"),
        ("1¹\N{FRACTION SLASH}₂ mL", "1 1/2 mL"),
        ("≤4 g, ≥.5 g", "at most 4 g, at least .5 g"),
        ("5±1", "5 plus or minus 1"),
        ("≠5 ≮6", "not 5 ?6"),
        ("4×10⁹/L", "4x10 to the power 9/L"),  # noqa: RUF001
        ("10⁻³ g", "10 to the power -3 g"),
        ("5 mg/m², B₁₂", "5 mg/m2, B12"),
        ("5① 5₂", "5 1 5 2"),
        ("38.5℃", "38.5 degrees C"),
        ("\N{MINUS SIGN}2 to 5\N{EN DASH}10\N{NO-BREAK SPACE}㎎", "-2 to 5-10 mg"),
        ("~2*3", "about 2 star 3"),
        ("1\x085\x01\r5中5", "1 5  5?5"),
        ("\N{ARABIC-INDIC DIGIT FIVE} mg", "5 mg"),
        ("Me\N{COMBINING ACUTE ACCENT}nière’s β-blocker", "Meniere's beta-blocker"),
    ],
)
def test_signs_are_spelled_so_that_a_dose_means_the_same(text, folded):
    assert fold(text) == folded


def test_cea608_keeps_the_letters_that_it_has():
    assert cea608.fold("Ménière, Sjögren, Dvořák: 38° ½") == "Ménière, Sjögren, Dvorák: 38° 1/2"


def test_no_character_becomes_a_command_or_joins_the_digits_beside_it():
    rare = random.Random(1).sample(range(0x3400, sys.maxunicode), 5000)
    for character in map(chr, [*range(0x3400), *range(0xFB00, 0x10000), *rare]):
        folded = fold(f"7{character}7")
        assert PLAIN.issuperset(folded)
        assert cea608.SHOWABLE.issuperset(cea608.fold(character))
        if re.fullmatch(r"\d+", folded):
            assert character.isdecimal() or (not character.isprintable() and not character.isspace())
        assert folded != "77" or ord(character) > 0xA0
