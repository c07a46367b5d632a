"""The shipped confidence model: two calibrated forests, and the recogniser's habits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path
from statistics import NormalDist

import numpy as np

from models.confidence.forest import Forest
from models.files import SHIPPED, save_arrays, stored_arrays

SHIPPED_CONFIDENCE = SHIPPED / "confidence.npz"
FORMAT = 2
SUREST = 1e-6  # from 0 or 1
SUREST_VOTE = 1e-3
PRIOR_COUNT = 10  # a word or a piece that was seen this often is half itself and half the average
LEAST_COUNT = 3
ANY = ""

Pieces = Sequence[tuple[str, float]]  # of a word, each with its probability at its peak


def log_odds(chance: float) -> float:
    return log((chance + SUREST) / (max(0.0, 1 - chance) + SUREST))


def vote_odds(votes: np.ndarray) -> np.ndarray:
    return np.log((votes + SUREST_VOTE) / (1 - votes + SUREST_VOTE))


@dataclass(frozen=True)
class Habits:
    """Each has an entry for ANY other."""

    spreads: Mapping[str, Sequence[float]]  # the mean and deviation of a piece's log-odds, in right words
    error_rates: Mapping[str, float]

    @classmethod
    def learn(cls, words: Iterable[tuple[str, Pieces, bool]]) -> "Habits":
        """From each shown word, its pieces, and whether it was right."""
        shown: Counter[str] = Counter()
        wrong: Counter[str] = Counter()
        scores = defaultdict(list)
        for text, pieces, is_right in words:
            shown[text], wrong[text] = shown[text] + 1, wrong[text] + (not is_right)
            for piece, peak in pieces if is_right else ():
                scores[piece].append(log_odds(peak))
        every, rate = np.concatenate([*scores.values()]), wrong.total() / shown.total()
        spreads = {ANY: (every.mean(), every.std())}
        for piece, own in scores.items():
            weight = len(own) / (len(own) + PRIOR_COUNT)
            variance = weight * np.var(own) + (1 - weight) * every.var()
            spreads[piece] = weight * np.mean(own) + (1 - weight) * every.mean(), np.sqrt(variance)
        common = (text for text, count in shown.items() if count >= LEAST_COUNT)
        rates = {text: (wrong[text] + PRIOR_COUNT * rate) / (shown[text] + PRIOR_COUNT) for text in common}
        return cls(spreads, {ANY: rate, **rates})

    def p_value(self, pieces: Pieces) -> float:
        """How often a right word's piece scores as low as the least usual of these."""
        return min(
            NormalDist(*self.spreads.get(piece, self.spreads[ANY])).cdf(log_odds(peak))
            for piece, peak in pieces
        )

    def error_rate(self, word: str) -> float:
        return self.error_rates.get(word, self.error_rates[ANY])


@dataclass(frozen=True)
class CalibratedForest:
    forest: Forest
    calibration: tuple[float, float]  # the slope and the intercept, in log-odds

    def chances(self, features: np.ndarray) -> np.ndarray:
        """One for each row."""
        slope, intercept = self.calibration
        return 1 / (1 + np.exp(-slope * vote_odds(self.forest.votes(features)) - intercept))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        arrays = self.forest._asdict() | {"calibration": np.array(self.calibration)}
        return {f"{name}_{field}": array for field, array in arrays.items()}

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str) -> "CalibratedForest":
        forest = Forest(*(arrays[f"{name}_{field}"] for field in Forest._fields))
        return cls(forest, tuple(arrays[f"{name}_calibration"]))


@dataclass(frozen=True)
class ConfidenceModel:
    habits: Habits
    is_right: CalibratedForest
    hides_stake: CalibratedForest  # the word is wrong, and a drug or a number was said in its place

    @classmethod
    def load(cls, path: Path = SHIPPED_CONFIDENCE) -> "ConfidenceModel":
        with stored_arrays(path, "confidence model", [FORMAT]) as stored:
            spreads, rates = (
                dict(zip(stored[keys].tolist(), stored[values].tolist(), strict=True))
                for keys, values in (("pieces", "spreads"), ("words", "error_rates"))
            )
            forests = (CalibratedForest.stored(stored, name) for name in ("is_right", "hides_stake"))
            return cls(Habits(spreads, rates), *forests)

    def save(self, path: Path) -> None:
        spreads, rates = self.habits.spreads, self.habits.error_rates
        habits = {
            "pieces": spreads,
            "spreads": spreads.values(),
            "words": rates,
            "error_rates": rates.values(),
        }
        arrays = {name: np.array([*each]) for name, each in habits.items()}
        save_arrays(
            path, FORMAT, arrays | self.is_right.arrays("is_right") | self.hides_stake.arrays("hides_stake")
        )
