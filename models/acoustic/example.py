"""A training example for the acoustic model: features, their word pieces, and how to stream them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np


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
