"""The ways in which the acoustic model may write a name, such as "p h q nine" or "phq nine" for PHQ-9."""

import re
from itertools import product
from math import prod

from num2words import num2words

from models.files import ModelError
from models.language.text import WORD, plain_letters

LONGEST_INITIALISM = 5  # letters; more capitals than this are a word, unless they have no vowel
MOST_FORMS = 256
# Letters that have no accent to take off.
RESPELT = str.maketrans(
    dict(zip("łŁøØđĐðÐħĦ\N{LATIN SMALL LETTER DOTLESS I}", "lLoOdDdDhHi", strict=True))
    | {"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "þ": "th", "Þ": "Th", "ß": "ss"}
)
SIGNS = {
    "&": "and",
    "+": "plus",
    "\N{GREEK SMALL LETTER ALPHA}": "alpha",
    "β": "beta",
    "\N{GREEK SMALL LETTER GAMMA}": "gamma",
}
ABBREVIATIONS = {"St": "saint", "Dr": "doctor", "Mt": "mount", "Mr": "mister", "Jr": "junior"}
PIECE = re.compile(rf"[A-Za-z]+(?:'[A-Za-z]+)*|[0-9]+(?:\.[0-9]+)?|[{''.join(SIGNS)}]")
BIOLOGIC_SUFFIX = re.compile(r"(?<=[a-z]{4}-)[a-z]{4}\b", re.IGNORECASE)  # as in lebrikizumab-lbkz
VOWEL, INNER_WORD = re.compile("[aeiouy]", re.IGNORECASE), re.compile("(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
ROMAN = {numeral: n for n, numeral in enumerate("I II III IV V VI VII VIII IX X XI XII XIII".split(), 1)}
# Only after these is a numeral a number. Elsewhere "penicillin five" would be shown as "penicillin V".
BEFORE_ROMAN = "class factor grade phase stage type".split()


def unaccented(text: str) -> str:
    return text if text.isascii() else plain_letters(text).translate(RESPELT)


def pieces_of(name: str) -> list[str]:
    """A name's runs of letters, its numbers and the signs that are said."""
    return PIECE.findall(unaccented(name))


def is_initialism(word: str) -> bool:
    """Whether a word may be said letter by letter, like CGM, eGFR or HbA."""
    is_mostly_capitals = 2 * sum(map(str.isupper, word)) > len(word)
    return word.isalpha() and (
        (is_mostly_capitals and len(word) <= LONGEST_INITIALISM) or not VOWEL.search(unaccented(word))
    )


def spoken_forms(name: str) -> list[str]:
    """The ways to say a name, each as lower-case words joined by single spaces."""
    pieces, suffixes = pieces_of(name), BIOLOGIC_SUFFIX.findall(name)
    choices = [
        _readings(piece.upper() if piece in suffixes else piece, before)
        for before, piece in zip(["", *pieces], pieces, strict=False)
    ]
    if prod(map(len, choices)) > MOST_FORMS:
        raise ModelError(f"{name!r} can be said in too many ways; add its parts one by one")
    forms = [" ".join(words).lower() for words in product(*choices)]
    if "-".join(pieces) == unaccented(name) and all(map(_is_word, pieces)) and not suffixes:
        forms.append("".join(pieces).lower())  # Solu-Medrol may be heard as one word
    return list(dict.fromkeys(forms))


def _is_word(piece: str) -> bool:
    return piece.isalpha() and piece not in SIGNS and not is_initialism(piece)


def _readings(piece: str, before: str) -> list[str]:
    if piece in SIGNS:
        readings = [SIGNS[piece]]
    elif piece in ABBREVIATIONS:
        readings = [piece, ABBREVIATIONS[piece]]
    elif piece[0].isdigit():
        readings = _number_readings(piece)
    else:
        readings = [piece, " ".join(piece) if is_initialism(piece) else INNER_WORD.sub(" ", piece)]
    if piece in ROMAN and before.lower() in BEFORE_ROMAN:
        readings.append(_cardinal(str(ROMAN[piece])))
    return list(dict.fromkeys(readings))


def _number_readings(number: str) -> list[str]:
    """670 is "six hundred and seventy", "six seventy" or "six seven oh"."""
    whole, _, decimals = number.partition(".")
    readings = _digit_by_digit(whole) if len(whole) > 2 or whole.startswith("0") else []
    if not whole.startswith("0"):
        readings += [_cardinal(whole), _cardinal(whole).replace(" and ", " ")]
        if len(whole) in (3, 4) and whole[-2] != "0":
            readings.append(f"{_cardinal(whole[:-2])} {_cardinal(whole[-2:])}")
    if decimals:
        return [f"{start} point {end}" for start, end in product(readings, _digit_by_digit(decimals))]
    return readings


def _digit_by_digit(digits: str) -> list[str]:
    words = " ".join(map(_cardinal, digits))
    return [words, words.replace("zero", "oh")]


def _cardinal(digits: str) -> str:
    return " ".join(WORD.findall(num2words(int(digits))))
