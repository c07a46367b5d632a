"""Two systems, or two groups of visits, and what can be said of their difference."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.score_record import rounded, tally_record
from tools.cli.analysis.statistics import LEVEL, TTest, bootstrap_interval, paired_test, rates_of, welch_test

VERSION = 1
FEWEST_FOR_A_VERDICT = 3
ENOUGH = 10


@dataclass(frozen=True)
class Side:
    source: str
    files: dict[str, ErrorCounts]

    @property
    def tally(self) -> ErrorCounts:
        return sum(self.files.values(), ErrorCounts())

    @property
    def rates(self) -> np.ndarray:
        return rates_of(list(self.files.values()))


@dataclass(frozen=True)
class Comparison:
    a: Side
    b: Side
    is_paired: bool
    test: TTest | None
    bootstrap: tuple[float, float] | None

    @classmethod
    def of(cls, a: Side, b: Side, is_paired: bool) -> "Comparison":
        """Compare two sides. If they are paired, they must have the same files in the same order."""
        test = (paired_test if is_paired else welch_test)(a.rates, b.rates)
        can_resample = min(len(a.files), len(b.files)) >= FEWEST_FOR_A_VERDICT
        files = list(a.files.values()), list(b.files.values())
        return cls(a, b, is_paired, test, bootstrap_interval(*files, is_paired) if can_resample else None)

    @property
    def fewest(self) -> int:
        return min(len(self.a.files), len(self.b.files))

    @property
    def difference(self) -> float:
        return (self.b.tally.wer or 0.0) - (self.a.tally.wer or 0.0)

    @property
    def mean_difference(self) -> float:
        return float(self.b.rates.mean() - self.a.rates.mean())

    @property
    def better(self) -> str | None:
        """The better side's letter, if the t-test and the bootstrap agree on it."""
        if not self.test or not self.bootstrap or self.test.p >= LEVEL:
            return None
        low, high = self.bootstrap
        return "B" if max(high, self.test.t) < 0 else "A" if min(low, self.test.t) > 0 else None

    @property
    def verdict(self) -> str:
        fewer = "B" if self.difference < 0 else "A"
        gap = f"{fewer}'s error rate is {abs(self.difference):.2f} points lower"
        if abs(self.difference) < 1e-9:
            gap = "A and B have the same error rate"
        if self.fewest < FEWEST_FOR_A_VERDICT:
            files = "one file" if self.fewest == 1 else "two files"
            return f"{gap}, but {files} cannot tell a difference from chance. Score {ENOUGH} visits or more."
        if not self.test:
            if abs(self.mean_difference) < 1e-9:
                return "No difference: A and B have the same error rate on every file."
            return f"{gap}, on every file alike. With no spread, no test can be made; are they copies?"
        if self.better:
            return f"{self.better} is better. {gap}, which is more than chance would explain."
        if self.test.p < LEVEL:
            return f"No clear difference. {gap}, but short and long files disagree. Score more visits."
        low, high = self.test.interval
        return (
            f"No clear difference. {gap}; chance could explain what is seen. That does not prove them equal: "
            f"on a typical file, B may be from {abs(low):.2f} points better to {high:.2f} worse."
        )

    @property
    def cautions(self) -> list[str]:
        cautions = []
        if self.bootstrap and self.fewest < ENOUGH:
            cautions.append(
                f"With {self.fewest} files the bootstrap interval is too narrow; trust the t-test."
            )
        if not self.is_paired:
            cautions.append(
                "The groups are different visits, so anything that sets them apart may cause a difference."
            )
        return cautions

    def record(self) -> dict[str, Any]:
        sides = {
            name: {"source": side.source, **tally_record(side.tally)}
            | {"files": [{"name": file, **tally_record(tally)} for file, tally in side.files.items()]}
            for name, side in (("a", self.a), ("b", self.b))
        }
        return {
            "version": VERSION,
            "test": "paired" if self.is_paired else "welch",
            "difference": rounded(self.difference),
            "mean_difference": rounded(self.mean_difference),
            **(asdict(self.test) if self.test else dict.fromkeys(("t", "df", "p", "interval"))),
            "bootstrap": self.bootstrap,
            "better": self.better,
            "verdict": self.verdict,
            **sides,
        }
