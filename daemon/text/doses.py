"""What a dose is, in written text: a figure and its unit ("25 mg"), or a count and its form ("two puffs")."""

import re
from dataclasses import dataclass

from daemon.text.numbers import NUMBER_PARTS, NUMBERS, NUMERAL, ONES
from daemon.text.units import CLOCK_UNITS, COUNTED, DOSE_FORMS, DOSE_UNITS, UNITS
from daemon.text.word_lists import any_of

NUMBER_WORD = any_of(" ".join(sorted(NUMBER_PARTS)))
# A number word that the next belongs with: "twenty five" is one number, and "fifty twenty" is two.
# The group is atomic, since "hundred hundred ..." would otherwise take exponential time.
LEADS_ON = (
    rf"(?>{any_of('hundred thousand point')}"
    rf"|{NUMBER_WORD}(?= {any_of('hundred thousand million point half quarter')})"
    rf"|\b\w+ty(?= {any_of(' '.join(ONES))}))"
)
STARTS_NUMERAL = r"(?<![\w.,/:-])"
FIGURE = rf"(?:{STARTS_NUMERAL}\.?\d+(?:[.,/:-]\d+)*(?: \d/\d)?|(?:{LEADS_ON} )*{NUMBER_WORD})"
AMOUNTS = rf"{STARTS_NUMERAL}(?P<amounts>{NUMERAL.pattern}(?: (?:to|or) {NUMERAL.pattern})*)"  # "5 to 10"
UNIT, FORM = any_of(" ".join(DOSE_UNITS)), any_of(" ".join(DOSE_FORMS))
DOSE = re.compile(
    rf"(?:(?P<figure>{FIGURE})(?: (?:of )?an?| more| extra| whole| of (?:the|these|those))?"
    r"|\b(?:take|use|give) (?:an?|another))"
    rf" (?:international )?(?:(?P<form>{FORM})|{UNIT}(?P<strength> {FORM})?)",
    re.IGNORECASE,
)

NUMBER_END = rf"\d|\b(?:{'|'.join(NUMBERS)}|(?:half|quarter)(?: of)? an?)"
ENDS_IN_NUMBER = re.compile(rf"(?:{NUMBER_END})(?: international)?]?$", re.IGNORECASE)
FOLLOW_NUMBERS = UNITS | COUNTED | {"international"} | {unit.lower() for unit in CLOCK_UNITS.values()}

# A typed number with no unit. Handwriting may add a stop.
_JOINING = rf"{any_of('a and or to')}|[ .,/:~\u2013-]"
_DIGITS = r"[\d¼-¾⅐-⅞]"
BARE_NUMBER = re.compile(
    rf"^(?=.*(?:{_DIGITS}|{NUMBER_WORD}))(?:{_DIGITS}|{NUMBER_WORD}|{_JOINING})+$", re.IGNORECASE
)
# After words, as in "one fifty milligram", only its name tells a unit from a number.
TRAILING_UNIT = re.compile(
    rf"\d(%| \D+)$|{NUMBER_WORD}.*?((?: international)? {any_of(' '.join(UNITS | COUNTED))})$",
    re.IGNORECASE,
)


HAS_NUMBER = re.compile(rf"{_DIGITS}|{NUMBER_WORD}", re.IGNORECASE)
COUNT_AND_AMOUNT = re.compile(
    rf"(?!{FIGURE}$)({NUMBER_WORD}|half a) ({FIGURE}(?: (?:to|or) {FIGURE})?)", re.IGNORECASE
)


@dataclass(frozen=True)
class Dose:
    """The parts of "two 200 mg", as they are written. "2 tablets" has an amount and a unit, and no count."""

    count: str
    amount: str
    unit: str

    @classmethod
    def of(cls, text: str) -> "Dose | None":
        number = text.removesuffix(unit := unit_of(text))
        if not (unit and HAS_NUMBER.search(number)) or (
            number[0].isalpha() and not HAS_NUMBER.match(number.removeprefix("a "))
        ):
            return None
        parts = COUNT_AND_AMOUNT.fullmatch(number)
        return cls(parts[1], parts[2], unit.strip()) if parts else cls("", number, unit.strip())

    @property
    def has_known_unit(self) -> bool:
        return self.unit.lower().rpartition(" ")[2] in FOLLOW_NUMBERS | {"%", "meq"}

    @property
    def is_sensible(self) -> bool:
        """Whether its amount is in figures, as it is whenever the words can be read in only one way."""
        return (
            self.has_known_unit
            and re.fullmatch(rf"(?=\d){FIGURE}(?: (?:to|or) {FIGURE})?", self.amount) is not None
        )


def has_dose(text: str) -> bool:
    return DOSE.search(text) is not None


def ends_in_number(text: str) -> bool:
    return ENDS_IN_NUMBER.search(text) is not None


def belong_together(left: str, right: str) -> bool:
    """Whether the two texts are a number and its unit, or the parts of "half a tablet"."""
    first = right.split(" ")[0].lower().rstrip("]).,;:!?")
    return ends_in_number(left) and (
        first in FOLLOW_NUMBERS or (first == "a" and left.lower().endswith("half"))
    )


def unit_of(dose: str) -> str:
    """What follows the number, with any space: " mg" of "14 mg", and "" if there is nothing."""
    found = TRAILING_UNIT.search(dose)
    return found[1] or found[2] if found else ""


def with_unit_of(dose: str, typed: str) -> str:
    """A bare number that is typed over a dose keeps the dose's unit."""
    unit = unit_of(dose)
    return typed.rstrip(".,") + unit if unit and BARE_NUMBER.match(typed) else typed
