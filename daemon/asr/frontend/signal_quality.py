"""Watches the raw sound for faults that the doctor must be told of. It reads no clock."""

from collections import deque

import numpy as np

from daemon.asr.frontend.static import StaticDetector
from daemon.asr.frontend.stray_echo import StrayEcho
from daemon.asr.timing import WINDOW
from daemon.protocol.events import Speaker

STATIC = "Microphone static: change its battery"
NO_LINE = "Check line cable: patient may be captioned"
CLIPPING = "Microphone too loud: turn it down"
FULL_SCALE, CLIPPED_SHARE = 0.98, 0.05
CLIPPED_WINDOWS, CLIPPING_SPAN = 15, 100


class SignalMonitor:
    def __init__(self) -> None:
        self._static, self._stray_echo = StaticDetector(), StrayEcho()
        self._clipped: deque[bool] = deque(maxlen=CLIPPING_SPAN)

    @property
    def fault(self) -> str:
        """Why no captions are possible, or ""."""
        return STATIC if self._static.is_lasting else ""

    @property
    def warning(self) -> str:
        """Why the captions may be wrong, or ""."""
        if self._stray_echo.is_heard:
            return NO_LINE
        return CLIPPING if sum(self._clipped) >= CLIPPED_WINDOWS else ""

    def add(self, window: np.ndarray, speaker: Speaker) -> None:
        """Take the next window of raw (lapel, line) samples, and who the pipeline hears in it."""
        lapel, line = np.ascontiguousarray(window.T)
        voice = Speaker.PAUSE if self._static.add(lapel) or self._static.is_lasting else speaker
        self._stray_echo.add(lapel, line, voice)
        self._clipped.append(voice.includes_doctor and _is_clipped(lapel))


def _is_clipped(window: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.abs(window) > FULL_SCALE) > CLIPPED_SHARE * WINDOW)
