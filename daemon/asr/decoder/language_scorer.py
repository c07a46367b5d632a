"""The language model for callers that have words, not numbers."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from daemon.asr.decoder.look_ahead import look_ahead, next_history
from daemon.asr.decoder.tables import Tables
from models.language.lexicon import Lexicon


class LanguageScorer:
    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        self._tables = tables
        self._number = {token: n for n, token in enumerate(lexicon.tokens)}

    def knows(self, word: str) -> bool:
        return word in self._number

    def score(self, words: Sequence[str], after: Sequence[str]) -> float:
        """log P(words | after), where `after` starts a segment if it is shorter than two words."""
        tables, after = self._tables, after[-2:]
        numbers = [self._number.get(word, tables.unknown_word) for word in (*after, *words)]
        return _score(tables, np.array(numbers, np.int64), len(after))


@njit(cache=True)
def _score(tables: Tables, words: np.ndarray, given: int) -> float:
    history, total = tables.first_history, 0.0
    for n, word in enumerate(words):
        if n >= given:
            total += look_ahead(tables, history, word)
        history = next_history(tables, history, word)
    return total
