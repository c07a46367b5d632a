"""What a pause means from this speaker.

A doctor who thinks aloud pauses in one gap in six, so a pause says little. One who dictates pauses only
between sentences. The lengths of both kinds of pause are therefore learnt while listening (online EM).
"""

import math
from bisect import bisect
from collections.abc import Iterable

import numpy as np

EDGES_S = (0.04, 0.28, 0.58, 1.0, 1.6, 2.45)  # of the bins; the short ones lie between frames of 0.08 s
WITHIN, BETWEEN = 0, 1  # the rows: gaps within sentences, and between them
FIRST_GAPS = np.array([[20.0], [2.0]])  # what the usual rhythm is worth, in gaps heard from this speaker
REMEMBERED_GAPS = np.array([[300.0], [30.0]])
USUAL_SHARE = 0.05  # always mixed in, so that no length of pause is ever ruled out


def usual_rhythm(gaps: Iterable[tuple[float, bool]]) -> np.ndarray:
    """The share of each row in each bin, from pauses and whether a sentence ended at them."""
    counts = np.ones((2, len(EDGES_S) + 1))
    for pause_s, is_end in gaps:
        counts[int(is_end), bisect(EDGES_S, pause_s)] += 1
    return counts / counts.sum(axis=1, keepdims=True)


class Rhythm:
    """Evidence is the log of how much likelier a thing is between sentences than within one.

    Some of the usual rhythm's evidence repeats what the words say, so it counts only by `usual_weight`.
    What sets this speaker apart from it counts in full.
    """

    def __init__(self, usual: np.ndarray, usual_weight: float = 1.0) -> None:
        self._usual, self._usual_weight = usual, usual_weight
        self._counts = usual * FIRST_GAPS

    def evidence_of_pause(self, pause_s: float) -> float:
        first = bisect(EDGES_S, pause_s)
        return self._evidence(slice(first, first + 1))

    def evidence_of_silence(self, silence_s: float) -> float:
        """A silence that goes on is a pause of this length or any greater."""
        return self._evidence(slice(bisect(EDGES_S, silence_s), None))

    def hear(self, pause_s: float, chance_of_end: float) -> None:
        self._counts[:, bisect(EDGES_S, pause_s)] += 1 - chance_of_end, chance_of_end
        self._counts *= np.minimum(1, REMEMBERED_GAPS / self._counts.sum(axis=1, keepdims=True))

    def _evidence(self, bins: slice) -> float:
        own = self._counts / self._counts.sum(axis=1, keepdims=True)
        own += USUAL_SHARE * (self._usual - own)
        return _log_ratio(own[:, bins]) - (1 - self._usual_weight) * _log_ratio(self._usual[:, bins])


def _log_ratio(shares: np.ndarray) -> float:
    return math.log(shares[BETWEEN].sum() / shares[WITHIN].sum())
