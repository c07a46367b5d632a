"""How alike two texts are in what they are about (Gur, 6.4).

The topics are learned once and shipped. Topics learned from the files at hand would mean nothing for one
pair, and would change a file's score with the other files being scored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import save_arrays, stored_arrays
from models.files import SHIPPED

FORMAT = 1
SHIPPED_TOPICS = SHIPPED / "topics.npz"
ROUNDS = 30


@dataclass(frozen=True)
class Topics:
    rows: Mapping[str, int]  # each word's row in the arrays
    likelihoods: np.ndarray  # P(word | topic), a row a word
    weights: np.ndarray  # higher for a word that few visits have
    unrelated: float = 0.0  # the median similarity of visits for different complaints

    def mixture(self, counts: Mapping[str, int]) -> np.ndarray | None:
        """The likeliest share of each topic, by EM from equal shares. None if no word is in the model."""
        known = sorted((self.rows[word], count) for word, count in counts.items() if word in self.rows)
        if not known:
            return None
        rows, times = np.array(known).T
        likelihoods, evidence = self.likelihoods[rows], times * self.weights[rows]
        shares = np.ones(likelihoods.shape[1])
        for _ in range(ROUNDS):
            shares *= (evidence / (likelihoods @ shares)) @ likelihoods / evidence.sum()
        return shares

    def similarity(self, said: Mapping[str, int], heard: Mapping[str, int]) -> float | None:
        """The cosine of the two mixtures, from 0 to 1. None if what was said has no topic."""
        ours, theirs = self.mixture(said), self.mixture(heard)
        if ours is None or theirs is None:
            return None if ours is None else 0.0
        return float(ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs))

    def save(self, path: Path) -> None:
        arrays = {
            "words": np.array(list(self.rows)),
            "log_likelihoods": np.log(self.likelihoods).astype(np.float16),
            "weights": self.weights.astype(np.float32),
            "unrelated": np.array(self.unrelated),
        }
        save_arrays(path, FORMAT, arrays)


@cache
def shipped_topics() -> Topics:
    with stored_arrays(SHIPPED_TOPICS, "topic model", [FORMAT]) as stored:
        rows = {word: row for row, word in enumerate(stored["words"].tolist())}
        likelihoods = np.exp(stored["log_likelihoods"].astype(float))
        return Topics(rows, likelihoods, stored["weights"], float(stored["unrelated"]))
