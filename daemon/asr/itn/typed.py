"""Gives typed text the written form and the dose check that speech gets: ".50mg" becomes "0.5 mg"."""

import re
from collections.abc import Sequence
from decimal import Decimal

from daemon.asr.itn.measures import SPELLINGS, SPELT_UNITS, SYMBOLS
from daemon.asr.itn.plausibility import is_implausible
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.written_form import all_written
from daemon.text.doses import FOLLOW_NUMBERS, NUMBER_WORD
from daemon.text.numbers import ONES, numeral
from daemon.text.word_lists import any_of

# Short forms that are typed, but never heard
TYPED_UNITS = {
    **dict.fromkeys(("ug", "µg", "\u03bcg"), "micrograms"),
    **dict.fromkeys(("g", "gm"), "grams"),
    "u": "units",
    "meq": "mEq",
    "tsp": "teaspoons",
    "tbsp": "tablespoons",
}
UNIT_FORMS = SYMBOLS | SPELLINGS | TYPED_UNITS | {"iu": SPELT_UNITS["iu"], "mg": "mg"}
UNIT = rf"(?:{'|'.join(sorted({*UNIT_FORMS, *FOLLOW_NUMBERS}, key=len, reverse=True))})(?![\w']| needle)"
COUNT_WORDS = {str(value): word for word, value in ONES.items()} | {
    "10": "ten",
    "0.5": "half a",
    "1/2": "half a",
}

SPOKEN_DOSE = re.compile(
    rf"(?<!half )(?:\ba (?=hundred|thousand))?{NUMBER_WORD}"
    rf"(?:[ -](?:{any_of('and a oh to or')} )*{NUMBER_WORD}){{0,12}} {UNIT}(?=(?P<next> [a-z]+)?)",
    re.IGNORECASE,
)
# "Take.5 mg" may have a stop or a point, and "10 000 units" one number or two.
AMBIGUOUS_DOSE = re.compile(rf"(?:[a-z]\.|\d 0)\d+ ?{UNIT}", re.IGNORECASE)
DECIMAL = re.compile(
    rf"(?P<time>{any_of('at by until before after')} \d\d?\.[0-5]\d(?!\d| ?(?:{UNIT}|%)))"
    r"|(?<![\w.,/:$£€])(?P<whole>\d*)(?P<point>[.,])(?P<fraction>\d+)(?![.,/:]?\d| ?[ap]\.?m\b)"
    rf"(?=(?P<unit> ?(?:{UNIT}|%))?)",
    re.IGNORECASE,
)
NUMERAL_AND_UNIT = re.compile(
    rf"(?<![\w.,/:])(?P<figure>\d[\d.,/:-]*+(?<=\d)) ?(?P<unit>{UNIT})", re.IGNORECASE
)
TWO_NUMERALS = re.compile(
    r"(?<![\w.,/:-])(?P<first>(?:\d+ (?=\d/))?\d[\d.,/]*(?<=\d))(?P<stop> ?\.)? (?=\d)(?!\d/\d)"
    rf"(?P<dose>(?=[\d.,]+ {UNIT}))?",
    re.IGNORECASE,
)


class AmbiguousNumberError(ValueError):
    """A number such as "2.500" may be a thousand times what it seems."""


def safe_form(typed: str) -> str:
    """Rewrites only numbers and their units. All else stays as it was typed."""
    if AMBIGUOUS_DOSE.search(typed):
        raise AmbiguousNumberError
    text = SPOKEN_DOSE.sub(_in_figures, typed)
    text = DECIMAL.sub(_safe_decimal, text)
    text = NUMERAL_AND_UNIT.sub(_with_safe_unit, text)
    return TWO_NUMERALS.sub(_kept_apart, text)


def implausible_places(texts: Sequence[str]) -> set[int]:
    """The places of the written words of a sentence that give a medicine a dose that it never has."""
    texts = [text.strip("();!") for text in texts]
    spoken = [text.lower().split() for text in texts]
    return {
        n
        for n, text in enumerate(texts)
        if is_implausible(
            Speech(texts[:n], [word for each in spoken[n:] for word in each], is_last=True),
            Written(text, len(spoken[n])),
        )
    }


def _in_figures(dose: re.Match[str]) -> str:
    *number, unit = dose[0].lower().replace("-", " ").split()
    spoken_unit = {"mg": "milligrams", "mL": "milliliters"}.get(
        UNIT_FORMS.get(unit, ""), UNIT_FORMS.get(unit, unit)
    )
    following = (dose["next"] or "").lower().split()  # before "tablet", "one fifty milligram" is ambiguous
    texts = all_written(Speech([], [*number, *spoken_unit.split(), *following], is_last=True))
    is_apart = [each.lower() for each in texts[len(texts) - len(following) :]] == following
    written = " ".join(texts[: len(texts) - len(following)]) if is_apart else ""
    return written if any(map(str.isdigit, written)) else dose[0]


def _safe_decimal(number: re.Match[str]) -> str:
    if number["time"]:
        return number[0]
    whole, point, fraction = number.group("whole", "point", "fraction")
    may_be_thousands = len(fraction) == 3 and 0 < len(whole.lstrip("0")) <= 3
    if may_be_thousands and point == ",":
        return number[0]
    # A comma may also be in a list, as in "days 1,2", or in a mistyped thousand, as in "10,00 units".
    if point == "," and not (whole and (number["unit"] or number[0] == number.string)):
        raise AmbiguousNumberError
    if fraction.endswith("0") and (may_be_thousands or point == ","):
        raise AmbiguousNumberError
    return numeral(Decimal(f"{whole}.{fraction}"))


def _with_safe_unit(dose: re.Match[str]) -> str:
    figure, unit = dose["figure"], UNIT_FORMS.get(dose["unit"].lower(), dose["unit"])
    if figure.isdecimal():
        figure = numeral(Decimal(figure))
    if figure == "1" and unit != dose["unit"]:
        unit = unit.removesuffix("s")
    return figure + unit if unit == "%" else f"{figure} {unit}"


def _kept_apart(numerals: re.Match[str]) -> str:
    """As "2 200 mg" reads as 2,200, a count goes into words. A stop between numerals looks like a point."""
    first = numerals["first"]
    if numerals["dose"] is None and not numerals["stop"]:  # such as a telephone number
        return numerals[0]
    return f"{COUNT_WORDS[first]} " if first in COUNT_WORDS and not numerals["stop"] else f"{first}, "
