"""Written text as the words that were, or would be, spoken: the acoustic model writes nothing else."""

import re
import unicodedata

from num2words import num2words

SPEAKER_LABEL = re.compile(r"^\s*(d|p|dr|doctor|patient)\s*[:;]+")
ASIDE = re.compile(r"\[[^\[\]]*\]|<[^<>]*>")
SPLIT_CONTRACTION = re.compile(r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m)\b)|(?<=\bgon) (?=na\b)|(?<=\bwan) (?=na\b)")
NUMBER = re.compile(r"(?<!\d)(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?!\d)(\.\d+)?(st\b|nd\b|rd\b|th\b)?")
WORD = re.compile(r"[a-z]+(?:'[a-z]+)*")
READ_ALOUD = {
    "cm": "centimeters",
    "dr": "doctor",
    "kg": "kilograms",
    "lbs": "pounds",
    "mcg": "micrograms",
    "mg": "milligrams",
    "ml": "milliliters",
    "ok": "okay",
}


def plain_letters(text: str) -> str:
    """Removes accents and curly apostrophes, which the acoustic model cannot write."""
    text = unicodedata.normalize("NFKD", re.sub("[®™]", "", text).replace("’", "'"))
    return "".join(character for character in text if not unicodedata.combining(character))


def spoken_words(line: str) -> list[str]:
    line = SPLIT_CONTRACTION.sub("", ASIDE.sub(" ", SPEAKER_LABEL.sub("", plain_letters(line).lower())))
    line = NUMBER.sub(_spelt_out, line.replace("%", " percent"))
    return [READ_ALOUD.get(word, word) for word in WORD.findall(line)]


def _spelt_out(number: re.Match[str]) -> str:
    whole, decimals, ordinal = number.groups()
    is_year = re.fullmatch(r"(19|20)\d\d", whole)
    words = num2words(
        int(whole.replace(",", "")), to="ordinal" if ordinal else "year" if is_year else "cardinal"
    )
    if decimals:
        words += " point " + " ".join(num2words(int(digit)) for digit in decimals[1:])
    return f" {words} "
