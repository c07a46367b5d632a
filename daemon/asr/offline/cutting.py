"""Cuts one speaker's labelled windows into segments that the model can hear in one pass."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from daemon.asr.frontend.endpointer import ENDING_PAUSES, LEAD_IN
from daemon.asr.timing import FRAME, MEL_STEP, RATE, WINDOW

LONGEST = 200  # windows: 20 s
QUIET_STEPS = 24  # of 10 ms: longer than the hush inside a word, before a "t" or a "k"


@dataclass(frozen=True)
class Segment:
    sound: np.ndarray
    start: float  # seconds


class Cutter:
    """A segment ends at a silence. If none comes in time, ends where its later half is quietest."""

    def __init__(self, lag: int = 0) -> None:
        self._position = -lag  # samples so far
        self._lead_in: deque[np.ndarray] = deque(maxlen=LEAD_IN)
        self._open: list[np.ndarray] = []
        self._pauses = 0

    def add(self, window: np.ndarray, *, is_spoken: bool) -> Segment | None:
        self._position += len(window)
        if not (self._open or is_spoken):
            self._lead_in.append(window)
            return None
        self._open += [*self._lead_in, window]
        self._lead_in.clear()
        self._pauses = 0 if is_spoken else self._pauses + 1
        if self._pauses >= ENDING_PAUSES:
            return self.close()
        return self._cut() if sum(map(len, self._open)) >= LONGEST * WINDOW else None

    def close(self) -> Segment | None:
        if not self._open:
            return None
        sound, self._open = np.concatenate(self._open), []
        return Segment(sound, (self._position - len(sound)) / RATE)

    def _cut(self) -> Segment:
        sound = np.concatenate(self._open)
        steps = len(sound) // MEL_STEP
        head, rest = cut_at_quietest(sound, steps // 2, steps, QUIET_STEPS)
        self._open = [rest]
        return Segment(head, (self._position - len(sound)) / RATE)


def cut_at_quietest(sound: np.ndarray, first: int, last: int, quiet: int) -> tuple[np.ndarray, np.ndarray]:
    """In the middle of the `quiet` steps of 10 ms, from `first` to `last`, that have the least power.

    The two parts overlap, since a segment's first frame is only context.
    """
    powers = np.square(sound[first * MEL_STEP : last * MEL_STEP]).reshape(-1, MEL_STEP).sum(axis=1)
    at = (first + int(np.convolve(powers, np.ones(quiet), "valid").argmin()) + quiet // 2) * MEL_STEP
    return sound[: at + FRAME // 2], sound[at - FRAME :]
