"""What a number measures or counts."""

import re
from decimal import Decimal

from daemon.word_kinds import DOSE_UNITS
from daemon.writing.joins import joined_at
from daemon.writing.lookahead import Speech, Written, word_set

# Other units stay as said. Short forms of "units" and "micrograms" are known causes of overdose.
SYMBOLS = {
    **dict.fromkeys(("milligram", "milligrams"), "mg"),
    **dict.fromkeys(("milliliter", "milliliters", "millilitre", "millilitres"), "mL"),
    "percent": "%",
}
SPELLINGS = {"mcg": "micrograms", "mcgs": "micrograms", "mgs": "mg", "ml": "mL", "mls": "mL"}
SPELT_UNITS = {
    "m g": "mg",
    "m l": "mL",
    "m e q": "mEq",
    "c c": "cc",
    "k g": "kg",
    "c m": "cm",
    "m c g": "micrograms",
    "i u": "international units",
    "iu": "international units",
    "international units": "international units",
}
NOT_UNITS = ("am i", "i u d")
CLOCK_UNITS = {
    **dict.fromkeys(("a m", "am"), "AM"),
    **dict.fromkeys(("p m", "pm"), "PM"),
    **dict.fromkeys(("o clock", "o'clock"), "o'clock"),
}


def _with_plurals(nouns: str) -> frozenset[str]:
    return frozenset(noun + ending for noun in nouns.split() for ending in ("", "s"))


UNITS = (
    DOSE_UNITS
    | _with_plurals(
        "kilogram kilo liter litre millimeter millimetre centimeter centimetre meter metre degree pound "
        "ounce calorie"
    )
    | word_set("kg mm cm inch inches percent")
)
DOSE_FORMS = _with_plurals(
    "tablet tab pill capsule caplet puff drop spray dose injection shot sachet packet vial pen syringe "
    "lozenge scoop inhalation strength bottle tube bag"
) | word_set("patch patches suppository suppositories")
DURATIONS = _with_plurals("second minute hour day night week month year")
COUNTED = DOSE_FORMS | DURATIONS | {"times"}
VERBS = word_set("is are was were will would should can could may might")  # that follow a subject
NUMERAL = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def values_in(text: str) -> set[Decimal]:
    return {Decimal(numeral.replace(",", "")) for numeral in NUMERAL.findall(text)}


def unit_at(speech: Speech, at: int) -> Written | None:
    """The unit that starts at `at`, as it is written after words."""
    if any(speech.says(at, spoken) for spoken in NOT_UNITS):
        return None
    for spoken, text in (SPELT_UNITS | CLOCK_UNITS).items():
        if speech.says(at, spoken):
            return Written(text, len(spoken.split()))
    word = joined_at(speech, at)
    if word.text in SPELLINGS:
        return Written(SPELLINGS[word.text], 1)
    return word if word.text in UNITS else None


def ends_in_numeral(text: str) -> bool:
    return text[-1:].isdigit()


def with_unit(figures: str, unit: str) -> str:
    symbol = SYMBOLS.get(unit, unit)
    return figures + symbol if symbol in ("", "%") else f"{figures} {symbol}"


def lone_unit(speech: Speech) -> Written | None:
    """A short form with no number before it, or letters that come after their number was shown."""
    if ends_in_numeral(speech.previous) and speech.word(0) in ("m", "k") and (unit := unit_at(speech, 0)):
        return unit
    spelling = SPELLINGS.get(speech.word(0))
    return Written(spelling, 1) if spelling else None
