"""The likeliest spellings of a stretch of frames, with no language model to sway them."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from models.acoustic.pieces import UNSPELLABLE, WORD_START

MOST = 16
FAINTEST = 0.01  # a piece less likely than this in its frame is not tried


def likeliest_spellings(log_probs: np.ndarray, pieces: Sequence[str]) -> dict[str, float]:
    """Each with its probability among them, likeliest first. A spelling may be several words, or none."""
    blank = len(pieces)
    paths = {("", blank): 1.0}
    for probs in np.exp(log_probs):
        symbols = np.flatnonzero(probs >= min(FAINTEST, probs.max()))
        likely = list(zip(symbols.tolist(), probs[symbols].tolist(), strict=True))
        longer: dict[tuple[str, int], float] = defaultdict(float)
        for (text, last), so_far in paths.items():
            for symbol, prob in likely:
                longer[text if symbol in (blank, last) else text + pieces[symbol], symbol] += so_far * prob
        paths = dict(heapq.nlargest(MOST, longer.items(), key=itemgetter(1)))
    spellings: dict[str, float] = defaultdict(float)
    for (text, _), prob in paths.items():
        spellings[" ".join(text.replace(UNSPELLABLE, "").replace(WORD_START, " ").split())] += prob
    total = sum(spellings.values())
    return {text: spellings[text] / total for text in sorted(spellings, key=lambda text: -spellings[text])}
