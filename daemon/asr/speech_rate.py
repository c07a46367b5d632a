"""The speaking rate, in words a minute over the last 2 s of the doctor's speech (Zhao, 3.6)."""

from collections.abc import Sequence
from typing import Protocol

WINDOW_S = 2.0
SHORTEST_S = 1.0  # of speech, before there is a rate at all
LONGEST_PAUSE_S = 0.4  # a pause slows speech for a reader, but a longer one is not part of the speech
MOST_WORDS = 24  # more than a window can hold


class Timed(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


def words_a_minute(words: Sequence[Timed]) -> float | None:
    """The rate at the last word's end. One word adds 30, so the oldest counts only in part."""
    count, seconds, until = 0.0, 0.0, words[-1].end if words else 0.0
    for word in reversed(words):
        length = max(0.0, min(until, word.end + LONGEST_PAUSE_S) - word.start)
        if seconds + length >= WINDOW_S:
            return 60 * (count + (WINDOW_S - seconds) / length) / WINDOW_S
        count, seconds, until = count + 1, seconds + length, word.start
    return 60 * count / seconds if seconds >= SHORTEST_S else None
