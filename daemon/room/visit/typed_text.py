"""Whatever the doctor types stays text: it cannot steer a screen, end a sentence, or pass for a note."""

import re
import unicodedata

from daemon.protocol.events import MARKS

BRACKETS = str.maketrans("[［⁅⟦【〔]］⁆⟧】〕", "(((((())))))")  # noqa: RUF001 - square ones are the box's own
_BETWEEN_WORDS = re.compile(r"(?:(?<!\d) | (?!\d))(?![.,?](?: |$))")  # "1 1/2" is one number


def plain(typed: str) -> str:
    """One line, with nothing invisible in it."""
    letters = "".join(map(_visible, unicodedata.normalize("NFC", typed))).translate(BRACKETS)
    words = letters.split()
    if words and words[0] in MARKS:  # it would join the word before, or pass for a decimal point
        words[0] = f'"{words[0]}"'
    return " ".join(words)


def words_in(text: str) -> list[str]:
    return _BETWEEN_WORDS.split(text) if text else []


def _visible(letter: str) -> str:
    category = unicodedata.category(letter)
    return "" if category == "Cf" else " " if category.startswith("C") else letter
