"""Tells a radio microphone's static from speech: it is loud, fills the whole band evenly, and lasts."""

import math
from collections import deque

import numpy as np
from numba import njit

from daemon.asr.timing import RATE, WINDOW

BAND = slice(200 * WINDOW // RATE, 4000 * WINDOW // RATE)
TAPER = np.minimum(1, 4 * np.hanning(WINDOW)).astype(np.float32)  # flat-topped, so that no crack hides
LOUD_DB = -32  # a room's own noise stays well under this
FLAT = 0.3  # geometric over arithmetic mean of the spectrum: 0.56 for white noise, 0.4 for pink
LASTING, SPAN = 10, 18  # windows; a run of speech sounds can pass for static in 5
LULL, OVER = 3, 5  # clean windows in a row


def level_of(window: np.ndarray) -> float:
    """In decibels against full scale. A card's steady offset is no sound."""
    return _level_of(np.array(window, np.float32))


@njit(cache=True, fastmath=True)
def _level_of(window: np.ndarray) -> float:
    total = squares = 0.0
    for n in range(len(window)):
        sample = np.float64(window[n])
        total, squares = total + sample, squares + sample**2
    return 10 * math.log10(max(squares / len(window) - (total / len(window)) ** 2, 0) + 1e-20)


def power_spectrum(window: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(window * TAPER)) ** 2 + 1e-12


class StaticDetector:
    def __init__(self) -> None:
        self._recent: deque[bool] = deque(maxlen=SPAN)
        self._clean_for = OVER
        self.is_lasting = False

    @property
    def drowns_lapel(self) -> bool:
        """Ends sooner than `is_lasting`, so that the next word is not cut."""
        return self.is_lasting and self._clean_for < LULL

    def add(self, window: np.ndarray) -> bool:
        """Take the lapel's next window, and say whether it alone sounds like static."""
        is_static = level_of(window) > LOUD_DB and _flatness(power_spectrum(window)[BAND]) > FLAT
        self._recent.append(is_static)
        self._clean_for = 0 if is_static else self._clean_for + 1
        self.is_lasting = self._clean_for < OVER and (self.is_lasting or sum(self._recent) >= LASTING)
        return is_static


def _flatness(power: np.ndarray) -> float:
    return float(np.exp(np.log(power).mean()) / power.mean())
