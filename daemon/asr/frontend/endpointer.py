"""Cuts labelled windows into segments of the doctor's speech (Zhao, 3.1)."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from daemon.asr.frontend.activity import SeparatedWindow
from daemon.asr.timing import WINDOW

LEAD_IN = 4  # windows kept from before the doctor is heard, since a word's first sound is often faint
LONGEST_LEAD_IN = 10
ENDING_PAUSES = 8  # windows without the doctor that end a segment; its last sounds fade inside them


@dataclass(frozen=True)
class SegmentPart:
    sound: np.ndarray
    start: int  # in samples of the stream
    is_first: bool
    is_last: bool


class Endpointer:
    def __init__(self, lag: int) -> None:
        self._position = -lag
        self._recent: deque[np.ndarray] = deque(maxlen=LONGEST_LEAD_IN + 1)
        self._pauses = ENDING_PAUSES

    @property
    def is_open(self) -> bool:
        return self._pauses < ENDING_PAUSES

    def forget(self) -> None:
        self._recent.clear()
        self._pauses = ENDING_PAUSES

    def add(self, window: SeparatedWindow, *, cut: bool = False, is_late: bool = False) -> SegmentPart | None:
        """The sound that this window adds to a segment, if one is open or it opens one.

        `cut` ends the segment. `is_late` says that the doctor may have begun well before this label.
        """
        was_open = self.is_open
        self._pauses = 0 if window.speaker.includes_doctor else self._pauses + 1
        self._position += WINDOW
        self._recent.append(window.sound)
        if not was_open and self._pauses:
            return None
        if cut:
            self._pauses = ENDING_PAUSES
        lead_in = 0 if was_open else LONGEST_LEAD_IN if is_late else LEAD_IN
        sound = np.concatenate(list(self._recent)[-lead_in - 1 :])
        return SegmentPart(
            sound, self._position - len(sound), is_first=not was_open, is_last=self._pauses == ENDING_PAUSES
        )
