"""A text's trigram, and its n-grams as single numbers, so that whole tables can be joined at once."""

from collections.abc import Mapping

import numpy as np

from models.language.kneser_ney import estimate_numbered, one_discount
from models.language.trigram import MARKERS, Order, Trigram


def trigram_of(text: np.ndarray, vocabulary: Mapping[str, float]) -> Trigram:
    """A trigram with one discount, as in Gur's thesis. Three discounts are unstable on a short text."""
    return estimate_numbered(text, vocabulary, one_discount)


def token_count(model: Trigram) -> int:
    """The base in which n-grams are coded. The last two tokens are a sentence's end and its start."""
    return len(model.words) + len(MARKERS)


def codes_of(order: Order, base: int) -> np.ndarray:
    """The code of each n-gram of an order. The codes are sorted, because the n-grams are."""
    return np.ravel_multi_index(tuple(order.grams.T), (base,) * order.grams.shape[1])


def codes_in(text: np.ndarray, length: int, base: int) -> np.ndarray:
    """The code of every run of `length` tokens in a numbered text."""
    runs = np.lib.stride_tricks.sliding_window_view(text, length)
    return np.ravel_multi_index(tuple(runs.T), (base,) * length)


def find(listed: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `wanted` are in the sorted `listed`, and where those are."""
    rows = np.searchsorted(listed, wanted)
    is_listed = np.append(listed, -1)[rows] == wanted
    return is_listed, rows[is_listed]


def looked_up(listed: np.ndarray, values: np.ndarray, wanted: np.ndarray, default: np.ndarray) -> np.ndarray:
    found = default.astype(float)
    is_listed, rows = find(listed, wanted)
    found[is_listed] = values[rows]
    return found


def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The union of two sorted arrays. A stable sort merges them in one pass."""
    both = np.sort(np.concatenate([first, second]), kind="stable")
    return both[np.diff(both, prepend=-1) > 0]
