"""Number words, and parsers for a run of them. Each parser takes the whole run, or returns None."""

import re
from decimal import Decimal

Run = tuple[str, ...]

ONES = {word: n for n, word in enumerate("one two three four five six seven eight nine".split(), 1)}
TEENS = {
    word: n
    for n, word in enumerate(
        "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(), 10
    )
}
TENS = {
    word: 10 * n for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)
}
BELOW_HUNDRED = ONES | TEENS | TENS
SCALES = {"million": 1_000_000, "thousand": 1000, "hundred": 100}
OH = ("oh", "o")
DIGITS = ONES | dict.fromkeys(("zero", "nought", *OH), 0)
HALVES = (("and", "a", "half"), ("and", "one", "half"))
ORDINALS = {
    word: n
    for n, word in enumerate(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
        "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(),
        1,
    )
} | {"thirtieth": 30}

DECADES = {word.removesuffix("y") + "ies": value for word, value in TENS.items()}
NUMBER_PARTS = frozenset({*BELOW_HUNDRED, *SCALES, "zero", "point", "half", "quarter"})
NUMBERS = NUMBER_PARTS | {"once", "twice"}
COUNTING = frozenset({*BELOW_HUNDRED, *SCALES, "zero", "nought", "billion"})  # each names a whole number
NUMERAL = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def cardinal(run: Run) -> int | None:
    """A whole number above zero, said in full: "a hundred and five", "fifteen hundred"."""
    for name, scale in SCALES.items():
        if name in run:
            at = run.index(name)
            return _scaled(run[:at], scale, run[at + 1 :])
    if len(run) == 2 and run[0] in TENS and run[1] in ONES:
        return TENS[run[0]] + ONES[run[1]]
    return BELOW_HUNDRED.get(run[0]) if len(run) == 1 else None


def _scaled(head: Run, scale: int, tail: Run) -> int | None:
    times = 1 if head == ("a",) else cardinal(head)
    rest = cardinal(tail[1:] if tail[0] == "and" else tail) if tail else 0
    if times is None or rest is None or times >= min(scale, 1000) or rest >= scale:
        return None
    if scale == 100 and times % 10 == 0:  # nobody says "twenty hundred" for 2,000
        return None
    return times * scale + rest


def pair(run: Run) -> tuple[int, int] | None:
    """The halves of a number said in two, the second of two digits: "one fifty", "nineteen oh five"."""
    if len(run) == 3 and run[0] in BELOW_HUNDRED and run[1] in OH and run[2] in ONES:
        return BELOW_HUNDRED[run[0]], ONES[run[2]]
    second = cardinal(run[1:])
    if second and 10 <= second < 100 and run[0] in BELOW_HUNDRED:
        return BELOW_HUNDRED[run[0]], second
    return None


def year_value(run: Run) -> int:
    """The value of a run that is said as years are: "nineteen eighty", "two thousand five". 0 if none."""
    halves = pair(run)
    return 100 * halves[0] + halves[1] if halves else cardinal(run) or 0


def digits(run: Run) -> str | None:
    """The digits of a run that is said digit by digit."""
    if run and all(word in DIGITS for word in run):
        return "".join(str(DIGITS[word]) for word in run)
    return None


def exact(run: Run) -> Decimal | None:
    """A number said in full, with any decimals."""
    whole, fraction = _split_at_point(run)
    is_zero = digits(whole) == "0" or (not whole and run[:1] == ("point",))
    units = 0 if is_zero else cardinal(whole)
    if units is None or fraction is None or ("point" in run and not units + fraction):
        return None  # "point oh" is the start of a number, and must not be shown as 0
    return units + fraction


def colloquial(run: Run) -> Decimal | None:
    """Hundreds without the word: "one twenty five", "one oh two point five"."""
    whole, fraction = _split_at_point(run)
    halves = pair(whole)
    if halves is None or halves[0] > 9 or fraction is None:
        return None
    return 100 * halves[0] + halves[1] + fraction


def amount(run: Run) -> Decimal | None:
    """The value of a run, whichever way it is said."""
    return exact(run) or colloquial(run)


def _split_at_point(run: Run) -> tuple[Run, Decimal | None]:
    if run[-3:] in HALVES:
        # "Two thousand and a half" may be 2,500.
        return run[:-3], Decimal("0.5") if SCALES.keys().isdisjoint(run[-4:]) else None
    if "point" not in run:
        return run, Decimal(0)
    at = run.index("point")
    return run[:at], _decimals(run[at + 1 :])


def _decimals(run: Run) -> Decimal | None:
    if (places := digits(run)) and len(places) <= 4:
        return Decimal(f"0.{places}")
    if len(run) == 2 and run[0] in TENS and run[1] in ONES:  # "point seventy five"
        return Decimal(f"0.{cardinal(run)}")
    return None


def numeral(value: Decimal) -> str:
    """Formats a value with a leading zero and no trailing one: ".5" and "5.0" are misread tenfold."""
    return f"{value.normalize():,f}"


def values_in(text: str) -> set[Decimal]:
    return {Decimal(numeral.replace(",", "")) for numeral in NUMERAL.findall(text)}


def ends_in_numeral(text: str) -> bool:
    return text[-1:].isdigit()
