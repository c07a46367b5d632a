"""Counts of right and wrong words."""

from dataclasses import dataclass

import numpy as np


def percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


@dataclass(frozen=True)
class ErrorCounts:
    correct: int = 0
    substituted: int = 0
    deleted: int = 0
    inserted: int = 0

    @classmethod
    def of(cls, steps: np.ndarray) -> "ErrorCounts":
        return cls(*np.bincount(steps, minlength=4).tolist())

    def __add__(self, other: "ErrorCounts") -> "ErrorCounts":
        return ErrorCounts(
            *(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def words(self) -> int:
        return self.correct + self.substituted + self.deleted

    @property
    def errors(self) -> int:
        return self.substituted + self.deleted + self.inserted

    @property
    def wer(self) -> float | None:
        return percent(self.errors, self.words)

    @property
    def rates(self) -> dict[str, float | None]:
        counts = {"wer": self.errors, "sub": self.substituted, "del": self.deleted, "ins": self.inserted}
        return {name: percent(count, self.words) for name, count in counts.items()}
