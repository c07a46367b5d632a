"""Places where two long word sequences plainly agree, so that the stretches between can be aligned alone."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

RUN = 6  # words in a row
SPACING = 500  # words between cuts, at least
NARROWEST, WIDEST = 1 << 13, 1 << 21  # words looked at together
LEAST_SHARE = 1 / 40  # so many of a window's runs must match; unrelated visits share fewer
NEIGHBOURS, DRIFT = 8, 10  # an anchor is trusted if so many on each side lie within so many words of its line


def anchors(said: np.ndarray, heard: np.ndarray) -> Iterator[tuple[int, int]]:
    """Pairs of matching positions, in order. The window widens only to see past a long omission."""
    i = j = 0
    width = NARROWEST
    while width <= WIDEST and min(len(said) - i, len(heard) - j) > SPACING:
        cuts = _cuts(said[i : i + width], heard[j : j + width])
        if cuts:
            yield from ((i + a, j + b) for a, b in cuts)
            i, j, width = i + cuts[-1][0], j + cuts[-1][1], NARROWEST
        elif width >= max(len(said) - i, len(heard) - j):
            return
        else:
            width *= 2


def _cuts(said: np.ndarray, heard: np.ndarray) -> list[tuple[int, int]]:
    (said_runs, said_at), (heard_runs, heard_at) = _unique_runs(said), _unique_runs(heard)
    _, in_said, in_heard = np.intersect1d(said_runs, heard_runs, assume_unique=True, return_indices=True)
    shared = np.column_stack([said_at[in_said], heard_at[in_heard]])
    shared = shared[np.argsort(shared[:, 0])]
    chain = shared[_longest_rising(shared[:, 1].tolist())] + RUN // 2
    if len(chain) < max(LEAST_SHARE * min(len(said), len(heard)), 2 * NEIGHBOURS + 1):
        return []
    near = np.lib.stride_tricks.sliding_window_view(chain[:, 0] - chain[:, 1], 2 * NEIGHBOURS + 1)
    trusted = chain[NEIGHBOURS:-NEIGHBOURS][np.ptp(near, axis=1) <= DRIFT]
    _, firsts = np.unique(trusted[:, 0] // SPACING, return_index=True)
    return [(a, b) for a, b in trusted[firsts[1:]].tolist()]


def _unique_runs(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each run that comes only once, and where it starts."""
    hashes = np.zeros(len(words) - RUN + 1, np.uint64)
    for n in range(RUN):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + words[n : n + len(hashes)].astype(np.uint64)
    runs, starts, counts = np.unique(hashes, return_index=True, return_counts=True)
    return runs[counts == 1], starts[counts == 1]


def _longest_rising(values: list[int]) -> list[int]:
    """The places of a longest rising subsequence, by patience sorting."""
    tops: list[int] = []
    piles = []
    for value in values:
        pile = bisect_left(tops, value)
        tops[pile : pile + 1] = [value]
        piles.append(pile)
    places: list[int] = []
    for place in reversed(range(len(values))):
        if piles[place] == len(tops) - 1 - len(places):
            places.append(place)
    return places[::-1]
