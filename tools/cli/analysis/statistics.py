"""Whether two sets of error rates differ by more than chance (Gur, 5). Differences are B minus A."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tools.cli.analysis.error_counts import ErrorCounts

LEVEL = 0.05
RESAMPLES = 10_000
NO_SPREAD = 1e-9  # percentage points


@dataclass(frozen=True)
class TTest:
    t: float
    df: float
    p: float
    interval: tuple[float, float]  # of the mean difference


def rates_of(files: Sequence[ErrorCounts]) -> np.ndarray:
    return np.array([file.wer for file in files])


def paired_test(a: np.ndarray, b: np.ndarray) -> TTest | None:
    """The paired t-test, or None if the differences have no variance."""
    if len(a) < 2 or np.ptp(b - a) < NO_SPREAD:
        return None
    return _of(stats.ttest_rel(b, a))


def welch_test(a: np.ndarray, b: np.ndarray) -> TTest | None:
    if min(len(a), len(b)) < 2 or max(np.ptp(a), np.ptp(b)) < NO_SPREAD:
        return None
    with warnings.catch_warnings(action="ignore"):  # scipy warns if one group's rates are all the same
        return _of(stats.ttest_ind(b, a, equal_var=False))


def _of(result: "stats._stats_py.TtestResult") -> TTest:
    low, high = result.confidence_interval(1 - LEVEL)
    return TTest(float(result.statistic), float(result.df), float(result.pvalue), (float(low), float(high)))


def bootstrap_interval(
    a: Sequence[ErrorCounts], b: Sequence[ErrorCounts], is_paired: bool
) -> tuple[float, float]:
    """An interval for the difference in pooled WER. It resamples whole files, whose errors are correlated."""
    counts = [np.array([(file.errors, file.words) for file in files]) for files in (a, b)]

    def difference(*drawn: np.ndarray) -> float:
        first, second = (each[rows].sum(axis=0) for each, rows in zip(counts, drawn, strict=True))
        return 100 * (second[0] / second[1] - first[0] / first[1])

    rows = np.arange(len(a)), np.arange(len(b))
    how = {"method": "percentile", "confidence_level": 1 - LEVEL, "n_resamples": RESAMPLES, "batch": 100}
    low, high = stats.bootstrap(rows, difference, paired=is_paired, random_state=0, **how).confidence_interval
    return float(low), float(high)
