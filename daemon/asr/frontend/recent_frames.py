"""A sliding buffer of per-frame values, whose open frames each encoder pass overwrites."""

import numpy as np

KEPT_FRAMES = 96  # more than are ever open, so a word is shown long before it is forgotten


class RecentFrames:
    """A row for each frame. Frames count from the start of the segment."""

    def __init__(self, *row_shape: int) -> None:
        self.rows = np.zeros((0, *row_shape), np.float32)
        self.first = self.settled = 0  # the frame of the first row, and the first that may change

    @property
    def end(self) -> int:
        return self.first + len(self.rows)

    def revise(self, unsettled: np.ndarray, settles: int) -> None:
        """Replaces all the unsettled frames. The first `settles` of them are now final."""
        self.rows = np.concatenate([self.rows[: self.settled - self.first], unsettled])[-KEPT_FRAMES:]
        self.first = self.settled + len(unsettled) - len(self.rows)
        self.settled += settles

    def between(self, start: int, stop: int) -> np.ndarray:
        """The rows for these frames, as far as they are still kept."""
        return self.rows[max(0, start - self.first) : max(0, stop - self.first)]


def runs_of(flags: np.ndarray) -> np.ndarray:
    """The start and the stop of each run of true flags, in rows."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
