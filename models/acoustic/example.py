"""A training example for the acoustic model: features, their word pieces, and how to stream them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np

from models.acoustic.shape import WORD_START


@dataclass(frozen=True)
class Example:
    features: np.ndarray  # a frame of context, then a whole number of hops
    pieces: Sequence[int]
    seconds: float
    hop: int
    revised: Sequence[int]  # by layer
    early_look_ahead: int  # frames are also scored as they were with this many after them

    @property
    def positions(self) -> float:
        """In proportion to the work that it takes."""
        return self.seconds * (1 + fmean(self.revised) / self.hop)


def pieces_of(words: Iterable[str], numbers: Mapping[str, int]) -> list[int]:
    """Byte-pair encoding. Pieces are numbered in the order of their merges, so no other table is needed."""
    encoded = []
    for word in words:
        parts = [WORD_START, *word]
        while merges := [(numbers[a + b], n) for n, (a, b) in enumerate(pairwise(parts)) if a + b in numbers]:
            _, n = min(merges)
            parts[n : n + 2] = [parts[n] + parts[n + 1]]
        encoded += [numbers[part] for part in parts]
    return encoded
