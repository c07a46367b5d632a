"""First-order filters that carry their state from block to block."""

import numpy as np
from numba import njit


@njit(cache=True)
def _filter(sound: np.ndarray, zero: float, pole: float, last: np.ndarray) -> np.ndarray:
    result = np.empty(len(sound), np.float32)
    for n in range(len(sound)):
        last[1] = sound[n] - zero * last[0] + pole * last[1]
        last[0] = sound[n]
        result[n] = 0.0 if abs(last[1]) < 1e-9 else last[1]  # so that silence in is soon silence out
    return result


class FirstOrder:
    """y[n] = x[n] - zero * x[n - 1] + pole * y[n - 1]"""

    def __init__(self, zero: float = 0.0, pole: float = 0.0) -> None:
        self._zero, self._pole = zero, pole
        self._last = np.zeros(2)

    def __call__(self, sound: np.ndarray) -> np.ndarray:
        return _filter(np.ascontiguousarray(sound, np.float32), self._zero, self._pole, self._last)
