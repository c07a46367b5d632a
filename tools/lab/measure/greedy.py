"""Greedy decoding: the baseline that search is measured against. The product never uses it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.lattice import END, START, Arc
from daemon.asr.decoder.search import words_along
from daemon.asr.frontend.recent_frames import KEPT_FRAMES


class GreedyDecoder:
    def __init__(self, pieces: Sequence[str]) -> None:
        self._pieces = pieces
        self.begin()

    def begin(self) -> None:
        self._symbols, self._probabilities, self._settled = np.zeros(0, int), np.zeros(0), 0

    def decode_step(self, log_probs: np.ndarray, settles: int) -> None:
        self._symbols = np.append(self._symbols[: self._settled], log_probs.argmax(axis=1))
        self._probabilities = np.append(self._probabilities[: self._settled], np.exp(log_probs.max(axis=1)))
        self._settled += settles

    def hypotheses(self, *, final: bool) -> list[WordHypothesis]:
        first = max(0, len(self._symbols) - KEPT_FRAMES)
        return words_along(self._symbols[first:], self._probabilities[first:], self._pieces, first)

    def lattice(self, since: int) -> list[Arc]:
        words = self.hypotheses(final=True)
        junctions = pairwise([START, *range(len(words) - 1), END])
        return [
            Arc(source, target, word.text, word.first_frame, word.last_frame, 0, 0)
            for (source, target), word in zip(junctions, words, strict=False)
        ]
