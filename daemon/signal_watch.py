"""Watches the raw sound for faults that the doctor must be told of. It reads no clock."""

from collections import deque

import numpy as np

from daemon.separation.speakers import Speaker
from daemon.separation.static import is_static
from daemon.units import WINDOW

STATIC = "Microphone static: change its battery"
STATIC_WINDOWS, STATIC_SPAN, CLEAN_WINDOWS = 10, 18, 5


class SignalWatch:
    def __init__(self) -> None:
        self._waiting = np.zeros((0, 2), np.float32)
        self._static: deque[bool] = deque(maxlen=STATIC_SPAN)

    @property
    def fault(self) -> str:
        """Why no captions are possible, or ""."""
        return STATIC if sum(self._static) >= STATIC_WINDOWS else ""

    @property
    def warning(self) -> str:
        """Why the captions may be wrong, or ""."""
        return ""

    def add(self, sound: np.ndarray, speaker: Speaker) -> None:
        """Take any number of raw (lapel, line) samples, and who the pipeline hears in them."""
        self._waiting = np.concatenate([self._waiting, sound], dtype=np.float32)
        while len(self._waiting) >= WINDOW:
            window, self._waiting = self._waiting[:WINDOW], self._waiting[WINDOW:]
            self._static.append(is_static(window[:, 0]))
            if not any(list(self._static)[-CLEAN_WINDOWS:]):
                self._static.clear()
