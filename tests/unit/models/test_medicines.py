from collections import Counter
from decimal import Decimal

import pytest

from models.language.spoken_forms import spoken_forms
from models.medicines import UNIT_NAMES, medicines, names_in, read_rows


def test_the_table_has_at_least_300_single_generics():
    generics = [row for row in read_rows() if row["generic"] and "/" not in row["strengths"]]
    assert len(generics) >= 300


def test_no_name_is_in_the_table_twice():
    names = Counter(spoken for row in read_rows() for name in names_in(row) for spoken in spoken_forms(name))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_name_is_words_that_the_acoustic_model_could_write():
    assert [name for name in medicines() if not all(map(str.isalpha, name.split(" ")))] == []


def test_every_strength_is_a_plausible_dose_in_a_known_unit():
    assert {medicine.unit for medicine in medicines().values()} <= UNIT_NAMES.keys()
    doubted = [
        (name, number)
        for name, medicine in medicines().items()
        for strength in medicine.strengths
        for number in strength
        if not medicine.is_plausible(number, medicine.unit)
    ]
    assert doubted == []


@pytest.mark.parametrize(
    ("name", "strength"),
    [
        ("janumet", "50/500"),
        ("carbidopa levodopa", "25/100"),
        ("benicar h c t", "40/12.5"),
        ("benicar hct", "40/12.5"),
        ("co codamol", "30/500"),
        ("cocodamol", "30/500"),
        ("trelegy", "100/62.5/25"),
        ("insulin", "70/30"),
    ],
)
def test_a_combination_has_a_number_for_each_ingredient(name, strength):
    assert medicines()[name].is_combination
    assert tuple(map(Decimal, strength.split("/"))) in medicines()[name].strengths


def test_a_single_medicine_is_no_combination():
    assert not medicines()["metformin"].is_combination


@pytest.mark.parametrize(
    ("name", "amount", "unit", "is_plausible"),
    [
        ("levothyroxine", "50", "mcg", True),
        ("levothyroxine", "0.05", "milligrams", True),
        ("levothyroxine", "0.5", "mg", False),
        ("levothyroxine", "50", "mg", False),
        ("metformin", "1", "gram", True),
        ("metformin", "50", "mg", False),
        ("metformin", "500", "micrograms", False),
        ("metformin", "5", "g", False),
        ("tamsulosin", "400", "microgram", True),
        ("tamsulosin", "4", "mg", False),
        ("insulin", "2", "units", True),
        ("insulin glargine", "20", "mg", False),
        ("lisinopril", "10", "units", False),
        ("vitamin d", "50000", "international units", True),
        ("vitamin d", "25", "micrograms", True),
        ("vitamin d", "1000", "mg", False),
        ("potassium chloride", "20", "mEq", True),
        ("potassium chloride", "750", "mg", True),
        ("potassium chloride", "400", "milliequivalents", False),
        ("diclofenac", "4", "grams", True),
        ("diclofenac", "750", "mg", False),
        ("timolol", "5", "percent", False),
    ],
)
def test_a_dose_is_judged_in_the_unit_that_was_said(name, amount, unit, is_plausible):
    assert medicines()[name].is_plausible(Decimal(amount), unit) is is_plausible


@pytest.mark.parametrize(
    ("name", "unit"),
    [("amoxicillin", "mL"), ("metformin", "tablets"), ("albuterol", "puffs"), ("hydrocortisone", "%")],
)
def test_a_dose_that_the_table_cannot_judge_is_not_doubted(name, unit):
    assert medicines()[name].is_plausible(Decimal(2), unit)


def test_search_knows_a_listed_brand_that_no_training_text_has(knowledge):
    assert "zanidip" in medicines()
    assert "zanidip" in knowledge.mixture.lexicon(knowledge.terms).words
