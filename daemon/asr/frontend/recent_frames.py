"""What the passes have said of a segment's latest frames."""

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
        """Take all the unsettled frames anew. The first `settles` of them will not come again."""
        self.rows = np.concatenate([self.rows[: self.settled - self.first], unsettled])[-KEPT_FRAMES:]
        self.first = self.settled + len(unsettled) - len(self.rows)
        self.settled += settles

    def between(self, start: int, stop: int) -> np.ndarray:
        """Those of these frames that are kept."""
        return self.rows[max(0, start - self.first) : max(0, stop - self.first)]


def runs_of(flags: np.ndarray) -> np.ndarray:
    """The start and the stop of each run of true flags, in rows."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
