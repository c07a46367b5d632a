"""First-order filters that carry their state from block to block."""

import numpy as np
from numba import njit

EMPHASIS = 0.9  # the canceller learns faster on a flatter spectrum


@njit(cache=True)
def _filter(sound: np.ndarray, zero: float, pole: float, last: np.ndarray) -> np.ndarray:
    result = np.empty(len(sound), np.float32)
    last_in, last_out = last[0], last[1]
    for n in range(len(sound)):
        last_in, last_out = sound[n], sound[n] - zero * last_in + pole * last_out
        result[n] = 0.0 if abs(last_out) < 1e-9 else last_out  # so that silence in is soon silence out
    last[0], last[1] = last_in, last_out if abs(last_out) > 1e-30 else 0.0  # denormal numbers are slow
    return result


class FirstOrder:
    """y[n] = x[n] - zero * x[n - 1] + pole * y[n - 1]"""

    def __init__(self, zero: float = 0.0, pole: float = 0.0) -> None:
        self._zero, self._pole = zero, pole
        self._last = np.zeros(2)

    def __call__(self, sound: np.ndarray) -> np.ndarray:
        return _filter(np.ascontiguousarray(sound, np.float32), self._zero, self._pole, self._last)
