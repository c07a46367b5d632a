from daemon.text.doses import with_unit_of
from daemon.text.units import UNITS


def test_a_dose_that_was_kept_in_words_keeps_its_unit_too():
    kept = {f"one fifty {unit}": f" {unit}" for unit in UNITS} | {
        "one point two million international units": " international units",
        "two to three hundred milligrams": " milligrams",
        "two to three percent": " percent",
        "two thirds": "",
        "milligrams": "",
        "the units": "",
    }
    assert {old: with_unit_of(old, "150").removeprefix("150") for old in kept} == kept
