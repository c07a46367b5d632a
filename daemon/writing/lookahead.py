"""What a rule of written form sees, and what it gives back.

A rule reads ahead as if the whole sentence were there. Asking for a word that has not come yet stops
it, so no result can depend on such a word, and a rule that asks for less decides sooner.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Written:
    text: str
    length: int  # how many spoken words it stands for


class NotYetSpokenError(Exception):
    """A rule asked for a word that may still come."""


class Speech:
    """The words that are not yet shown, and the text before them."""

    def __init__(self, shown: Sequence[str], words: Sequence[str], *, is_last: bool) -> None:
        self.before = " ".join(shown).lower().split()
        self._words = words
        self._is_last = is_last

    def word(self, index: int) -> str:
        """Empty past the end of the sentence."""
        if index < len(self._words):
            return self._words[index]
        if self._is_last:
            return ""
        raise NotYetSpokenError

    def span(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(self.word(index) for index in range(start, end))

    def says(self, start: int, phrase: str) -> bool:
        """Reads no further than the first word that differs."""
        return all(self.word(index) == word for index, word in enumerate(phrase.split(), start))

    def unchanged(self, length: int) -> Written:
        return Written(" ".join(self.span(0, length)), length)

    def back(self, steps: int) -> str:
        """A shown word or mark, in lower case; 1 is the last. Empty if there is none."""
        return self.before[-steps] if steps <= len(self.before) else ""

    @property
    def previous(self) -> str:
        return self.back(1)

    def has_mentioned(self, cues: frozenset[str]) -> bool:
        return not cues.isdisjoint(self.before)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
