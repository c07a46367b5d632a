"""The outcome of one test."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "FAILED"
    SKIPPED = "skipped"
    WARNING = "warning"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    test: str
    detail: str  # for a failure, this says what is wrong and then what to do

    @property
    def has_failed(self) -> bool:
        return self.verdict is Verdict.FAILED

    def __str__(self) -> str:
        return f"{self.verdict:8} {self.test}: {self.detail}"


def passed(test: str, detail: str) -> Finding:
    return Finding(Verdict.PASSED, test, detail)


def failed(test: str, detail: str) -> Finding:
    return Finding(Verdict.FAILED, test, detail)


def skipped(test: str, reason: str) -> Finding:
    return Finding(Verdict.SKIPPED, test, reason)
