"""How sure the recogniser was of a word, in the three steps that every output can show."""

import re
from collections.abc import Callable, Iterable
from enum import IntEnum

from hw.views import Rating

SURE_FROM, UNSURE_FROM = 0.9, 0.5
WORD = re.compile(r"\S+")


class Shade(IntEnum):
    PLAIN = 0
    UNSURE = 1
    GUESS = 2


def shade_of(confidence: float | None) -> Shade:
    if confidence is None or confidence >= SURE_FROM:
        return Shade.PLAIN
    return Shade.UNSURE if confidence >= UNSURE_FROM else Shade.GUESS


def word_shades(text: str, ratings: Iterable[Rating], fold: Callable[[str], str] = str) -> dict[int, Shade]:
    """Each word's shade, by its offset in the folded text. A word takes the faintest that touches it."""
    spans = [
        (len(fold(text[: each.start])), len(fold(text[: each.stop])), shade)
        for each in ratings
        if (shade := shade_of(each.confidence))
    ]
    return {
        word.start(): max(
            (shade for start, stop, shade in spans if start < word.end() and word.start() < stop),
            default=Shade.PLAIN,
        )
        for word in WORD.finditer(fold(text))
    }
