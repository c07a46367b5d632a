"""Minimum-cost alignment of two word sequences, with sclite's costs and its way of breaking ties."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit
from rapidfuzz.distance import Levenshtein

from tools.cli.analysis.anchors import anchors

CORRECT, SUBSTITUTED, DELETED, INSERTED = range(4)
SUBSTITUTION_COST, GAP_COST = 4, 3
MOST_CELLS = 150_000_000  # a byte each
LONGEST_WHOLE = 100_000  # words
BLIND_PIECE = 1_000  # words, where a long stretch has nothing in common to cut it at


@dataclass(frozen=True)
class Alignment:
    steps: np.ndarray  # each CORRECT, SUBSTITUTED, DELETED or INSERTED
    is_exact: bool  # False if it was aligned in pieces, which may cost a little more than the minimum


def align(said: np.ndarray, heard: np.ndarray) -> Alignment:
    """Align a reference and a hypothesis, both given as word ids."""
    if (steps := _whole(said, heard)) is not None:
        return Alignment(steps, is_exact=True)
    return Alignment(in_pieces(said, heard), is_exact=False)


def in_pieces(said: np.ndarray, heard: np.ndarray) -> np.ndarray:
    cuts = [(0, 0), *anchors(said, heard), (len(said), len(heard))]
    return np.concatenate([_piece(said[a:b], heard[c:d]) for (a, c), (b, d) in pairwise(cuts)])


def _piece(said: np.ndarray, heard: np.ndarray) -> np.ndarray:
    if (steps := _whole(said, heard)) is not None:
        return steps
    count = max(len(said), len(heard)) // BLIND_PIECE + 1
    pairs = zip(np.array_split(said, count), np.array_split(heard, count), strict=True)
    return np.concatenate([_piece(*pair) for pair in pairs])


def _whole(said: np.ndarray, heard: np.ndarray) -> np.ndarray | None:
    """The exact alignment, or None if it is too big. The edit distance bounds the band to be searched."""
    if max(len(said), len(heard)) > LONGEST_WHOLE:
        return None
    gaps = Levenshtein.distance(said.tolist(), heard.tolist(), score_hint=64) * SUBSTITUTION_COST // GAP_COST
    surplus = len(heard) - len(said)
    stray = (gaps - abs(surplus)) // 2 + 1
    lowest, highest = min(0, surplus) - stray, max(0, surplus) + stray
    if len(said) * min(highest - lowest, len(heard)) > MOST_CELLS:
        return None
    return _cheapest_steps(said, heard, lowest, highest)


@njit(cache=True)
def _cheapest_steps(said: np.ndarray, heard: np.ndarray, lowest: int, highest: int) -> np.ndarray:
    """Banded dynamic programming, over the diagonals from `lowest` to `highest` (column less row)."""
    rows, columns = len(said), len(heard)
    came_by = np.empty((rows + 1, min(highest - lowest, columns) + 1), np.uint8)
    came_by[0] = INSERTED
    cost = np.full(columns + 1, 1 << 29, np.int32)
    for j in range(min(highest, columns) + 1):
        cost[j] = GAP_COST * j
    for i in range(1, rows + 1):
        first = max(0, i + lowest)
        diagonal, left = (cost[first - 1] if first else 1 << 29), 1 << 29
        for j in range(first, min(columns, i + highest) + 1):
            is_same = j > 0 and said[i - 1] == heard[j - 1]
            best, step = (diagonal, CORRECT) if is_same else (diagonal + SUBSTITUTION_COST, SUBSTITUTED)
            if left + GAP_COST < best:
                best, step = left + GAP_COST, INSERTED
            if cost[j] + GAP_COST < best:
                best, step = cost[j] + GAP_COST, DELETED
            diagonal, left = cost[j], best
            cost[j], came_by[i, j - first] = best, step
    steps = np.empty(rows + columns, np.uint8)
    i, j, at = rows, columns, rows + columns
    while i or j:
        at -= 1
        steps[at] = came_by[i, j - max(0, i + lowest)]
        i -= steps[at] != INSERTED
        j -= steps[at] != DELETED
    return steps[at:]
