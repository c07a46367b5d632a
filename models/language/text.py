"""Written text as the words that were, or would be, spoken: the acoustic model writes nothing else."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_path
from num2words import num2words

from models.files import ModelError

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


def spoken_words(line: str) -> list[str]:
    line = unicodedata.normalize("NFKD", line.lower().replace("’", "'"))
    line = "".join(character for character in line if not unicodedata.combining(character))
    line = SPLIT_CONTRACTION.sub("", ASIDE.sub(" ", SPEAKER_LABEL.sub("", line)))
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


def read_sentences(folder: Path) -> Iterator[list[str]]:
    """A sentence for each line of each .txt file under `folder`.

    A line is a whole turn, however it is punctuated, because search hears no full stops either.
    """
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() == ".txt" and path.is_file():
            text = from_path(path).best()
            if text is None:
                raise ModelError(f"{path} is not text; remove it, or save it again as plain text")
            yield from filter(None, map(spoken_words, str(text).splitlines()))
