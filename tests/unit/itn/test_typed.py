import random
import re
from decimal import Decimal

import pytest

from daemon.asr.itn.typed import AmbiguousNumberError, implausible_places, safe_form
from daemon.text.numbers import values_in


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("20mg", "20 mg"),
        ("take .5 mg", "take 0.5 mg"),
        ("2.50", "2.5"),
        ("1.0MG", "1 mg"),
        ("2,5 ML", "2.5 mL"),
        ("0,125 mg", "0.125 mg"),
        ("3000mg", "3,000 mg"),
        ("007 mg", "7 mg"),
        ("10U", "10 units"),
        ("1 u", "1 unit"),
        ("1000 IU", "1,000 international units"),
        ("50µg or 50 mcg", "50 micrograms or 50 micrograms"),
        ("5-10mg", "5-10 mg"),
        ("forty-five milligrams", "45 mg"),
        ("a hundred mg", "100 mg"),
        ("two or three days", "2 or 3 days"),
        ("2 200 mg tablets", "two 200 mg tablets"),
        ("1 1/2 5 mg tablets", "1 1/2, 5 mg tablets"),
        ("2 tsp", "2 teaspoons"),
        ("start at 2.50 mg", "start at 2.5 mg"),
        ("20 5 mg", "20, 5 mg"),
        ("Take 5. 5 mg is too much", "Take 5, 5 mg is too much"),
    ],
)
def test_a_typed_dose_is_written_as_a_spoken_one_is(typed, shown):
    assert safe_form(typed) == shown == safe_form(shown)


@pytest.mark.parametrize(
    "typed",
    [
        *("1 1/2 tablets", "2,500 mg", "1.125 mg", "120/80", "call 555 123 4567", "at 2.30 pm", "12.10.2026"),
        *(
            "it costs $2.50",
            "B12",
            "at 8.30 take 5 mg",
            "a 25G needle",
            "heart.org/v1.0",
            "one fifty milligram tablet",
            "half a tablet",
            "in 2027",
        ),
    ],
)
def test_all_else_stays_as_typed(typed):
    assert safe_form(typed) == typed


@pytest.mark.parametrize(
    "typed", ["2.500 mg", "1.000", "take ,5 mg", "50 000 IU", "10,00 units", "days 1,2", "take.5 mg"]
)
def test_a_number_that_can_be_read_in_two_ways_is_refused(typed):
    with pytest.raises(AmbiguousNumberError):
        safe_form(typed)


@pytest.mark.parametrize("seed", range(5))
def test_any_way_to_type_an_amount_keeps_its_value_and_comes_out_safe(seed):
    rng = random.Random(seed)
    for _ in range(200):
        whole, fraction = rng.choice(["", "0", "7", "12", "250"]), rng.choice(["5", "50", "25", "05", "1"])
        point = rng.choice(".,") if whole and fraction != "50" else "."  # "7,50" is refused
        shown = safe_form(
            f"Take {whole}{point}{fraction}{rng.choice(['', ' '])}{rng.choice(['mg', 'ML', 'u'])}."
        )
        assert values_in(shown) == {Decimal(f"{whole}.{fraction}")}
        assert re.fullmatch(r"Take \d+\.\d*[1-9] (mg|mL|units)\.", shown)


def test_a_dose_is_checked_against_a_medicine_on_either_side():
    assert implausible_places(["Take", "warfarin", "500 mg"]) == {2}
    assert implausible_places(["Take", "warfarin", "(500 mg)"]) == {2}
    assert implausible_places(["Take", "500 mg", "of", "warfarin"]) == {3}
    assert not implausible_places(["Take", "5 mg", "of", "warfarin", "and", "metformin", "500 mg"])
