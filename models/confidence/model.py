"""The shipped confidence model: two calibrated forests, and statistics of words and pieces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from models.arrays import stored_arrays
from models.files import SHIPPED

SHIPPED_CONFIDENCE = SHIPPED / "confidence.npz"
FORMAT = 3
SUREST = 1e-6  # keeps the log-odds of 0 and 1 finite
SUREST_VOTE = 1e-3
FORESTS = ("is_right", "hides_stake")  # their names in the file
ANY = ""

Pieces = Sequence[tuple[str, float]]  # a word's pieces, each with its peak probability


def log_odds(chance: float) -> float:
    return log((chance + SUREST) / (max(0.0, 1 - chance) + SUREST))


def vote_odds(votes: np.ndarray) -> np.ndarray:
    return np.log((votes + SUREST_VOTE) / (1 - votes + SUREST_VOTE))


@dataclass(frozen=True)
class WordStatistics:
    """How the recogniser usually does on each piece and word. The key ANY stands for all others."""

    spreads: Mapping[str, Sequence[float]]  # the mean and deviation of a piece's log-odds, in right words
    error_rates: Mapping[str, float]

    def p_value(self, pieces: Pieces) -> float:
        """How often a right word's piece scores as low as the least usual of these."""
        return min(
            NormalDist(*self.spreads.get(piece, self.spreads[ANY])).cdf(log_odds(peak))
            for piece, peak in pieces
        )

    def error_rate(self, word: str) -> float:
        return self.error_rates.get(word, self.error_rates[ANY])


class Forest(NamedTuple):
    """A random forest as arrays of nodes. Each tree is depth-first, so a node's left child follows it."""

    roots: np.ndarray
    feature: np.ndarray  # negative at a leaf
    value: np.ndarray  # the threshold of a split, or at a leaf the share of the second class
    to_right: np.ndarray  # how much later the right child comes

    def votes(self, features: np.ndarray) -> np.ndarray:
        """For each row, the trees' mean share of the second class."""
        features, rows = features.astype(np.float32), np.arange(len(features))[:, None]
        nodes = np.tile(self.roots, (len(features), 1))
        while (steps := self.to_right[nodes]).any():
            goes_left = features[rows, self.feature[nodes]] <= self.value[nodes]
            nodes += np.where(goes_left, steps > 0, steps)
        return self.value[nodes].mean(axis=1, dtype=np.float64)


@dataclass(frozen=True)
class CalibratedForest:
    forest: Forest
    calibration: tuple[float, float]  # the slope and the intercept, in log-odds

    def chances(self, features: np.ndarray) -> np.ndarray:
        """The calibrated probability for each row of features."""
        slope, intercept = self.calibration
        return 1 / (1 + np.exp(-slope * vote_odds(self.forest.votes(features)) - intercept))

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str) -> "CalibratedForest":
        forest = Forest(*(arrays[f"{name}_{field}"] for field in Forest._fields))
        return cls(forest, tuple(arrays[f"{name}_calibration"]))


@dataclass(frozen=True)
class ConfidenceModel:
    statistics: WordStatistics
    probe: (
        np.ndarray
    )  # a linear guess, from the encoder's state, at whether a word is right; its bias is last
    is_right: CalibratedForest
    hides_stake: CalibratedForest  # the word is wrong, and a drug or a number was said in its place

    @classmethod
    def load(cls, path: Path = SHIPPED_CONFIDENCE) -> "ConfidenceModel":
        with stored_arrays(path, "confidence model", [FORMAT]) as stored:
            spreads, rates = (
                dict(zip(stored[keys].tolist(), stored[values].tolist(), strict=True))
                for keys, values in (("pieces", "spreads"), ("words", "error_rates"))
            )
            forests = (CalibratedForest.stored(stored, name) for name in FORESTS)
            return cls(WordStatistics(spreads, rates), stored["probe"], *forests)
