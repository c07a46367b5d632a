"""Reads the unit after a number, and writes its symbol: "milligrams" becomes "mg"."""

from daemon.asr.itn.joins import joined_at
from daemon.asr.itn.rule_context import Speech, Written
from daemon.text.numbers import ends_in_numeral
from daemon.text.units import CLOCK_UNITS, UNITS
from daemon.text.word_lists import word_set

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
VERBS = word_set("is are was were will would should can could may might")  # verbs that follow a subject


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


def with_unit(figures: str, unit: str) -> str:
    symbol = SYMBOLS.get(unit, unit)
    return figures + symbol if symbol in ("", "%") else f"{figures} {symbol}"


def lone_unit(speech: Speech) -> Written | None:
    """A short form with no number before it, or letters that come after their number was shown."""
    if ends_in_numeral(speech.previous) and speech.word(0) in ("m", "k") and (unit := unit_at(speech, 0)):
        return unit
    spelling = SPELLINGS.get(speech.word(0))
    return Written(spelling, 1) if spelling else None
