"""Words as the rows of the network's table."""

import zlib
from collections.abc import Iterable

UNHEARD = 0  # the row of a word that is still to come
ENDINGS = 256  # rows shared by unlisted words, by their last letters: "-olol" and "-itis" are nouns
ENDING_LETTERS = 3


class WordTable:
    """Any word has a row, listed or not."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self._rows = {word: row for row, word in enumerate(self.words, 1 + ENDINGS)}

    def __len__(self) -> int:
        return 1 + ENDINGS + len(self.words)

    def row(self, word: str) -> int:
        return self._rows.get(word) or 1 + zlib.crc32(word[-ENDING_LETTERS:].encode()) % ENDINGS
