"""A learned letter-confusion model: how likely a spelling by ear is, for a given word or for any."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import stored_arrays
from models.files import SHIPPED
from models.spelling.edits import (
    ADD,
    LETTERS,
    SKIP,
    STEPS,
    WRITE,
    coded,
    edit_score,
)

FORMAT = 1
SHIPPED_MISHEARING = SHIPPED / "mishearing.npz"
SMOOTHING = 40  # how many counts the broader estimate is worth


@dataclass(frozen=True)
class LetterConfusions:
    steps: np.ndarray  # counts by state, letter before, letter, letter after, and step
    letter_runs: np.ndarray  # counts of each three letters in a row, over all the spellings

    def scores(self, heard: str, words: Sequence[np.ndarray]) -> list[float]:
        """log P(heard | word), for each padded word"""
        letters = coded(heard)
        return [edit_score(self.step_scores, word, letters) for word in words]

    def stranger_score(self, heard: str) -> float:
        """log P(heard | some rare word that no list has), or of mere noise if that is likelier."""
        scores = self._letter_scores[letter_trigrams(heard)]
        return max(float(scores.sum()), -len(scores) * np.log(LETTERS))

    @cached_property
    def step_scores(self) -> np.ndarray:
        """Each neighbour gives its own estimate, and the two together are trusted as far as counts allow."""
        counts = self.steps.astype(np.float32)
        alone = _smoothed(counts.sum((0, 1, 3), keepdims=True), _prior()[:, None, :])
        by_state, by_before, by_after = (
            _smoothed(counts.sum(others, keepdims=True), alone) for others in ((1, 3), (0, 3), (0, 1))
        )
        guess = by_before * by_after / alone
        by_both = _smoothed(counts.sum(0, keepdims=True), guess / guess.sum(-1, keepdims=True))
        guess = by_both * by_state / alone
        return np.log(guess / guess.sum(-1, keepdims=True))

    @cached_property
    def _letter_scores(self) -> np.ndarray:
        probs = np.full(LETTERS, 1 / LETTERS)
        for others in ((0, 1), (0,), ()):
            probs = _smoothed(self.letter_runs.sum(others, keepdims=True), probs)
        return np.log(probs)

    @classmethod
    def shipped(cls) -> "LetterConfusions":
        with stored_arrays(SHIPPED_MISHEARING, "letter-confusion model", [FORMAT]) as stored:
            return cls(stored["steps"], stored["letter_runs"])


def letter_trigrams(heard: str) -> tuple[np.ndarray, ...]:
    letters = coded(f"  {heard} ")
    return letters[:-2], letters[1:-1], letters[2:]


def _smoothed(counts: np.ndarray, broader: np.ndarray) -> np.ndarray:
    return (counts + SMOOTHING * broader) / (counts.sum(-1, keepdims=True) + SMOOTHING)


def _prior() -> np.ndarray:
    """By letter and step: most letters are written as they are, and the end is skipped."""
    odds = np.ones((LETTERS, STEPS), np.float32)
    odds[:, SKIP] = 20
    odds[np.arange(LETTERS), WRITE + np.arange(LETTERS)] = 200
    odds[0, WRITE:ADD], odds[0, SKIP] = 1e-6, 200
    return odds / odds.sum(-1, keepdims=True)
