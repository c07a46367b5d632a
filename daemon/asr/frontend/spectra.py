"""Short-time spectra of a stream in slices of 25 ms, with overlap-add and first-order filters."""

import numpy as np
from numba import njit

from daemon.asr.timing import WINDOW

SLICE = 400  # short enough to see the room's noise between two syllables
BINS = SLICE + 1
NEIGHBOURS = 4  # bins on each side, so 180 Hz in all
# A sine window, whose squares overlap-add to one.
TAPER = np.sin(np.pi * (np.arange(2 * SLICE) + 0.5) / (2 * SLICE)).astype(np.float32)

EMPHASIS = 0.9  # the canceller learns faster on a flatter spectrum
FLAT_TAPER = np.minimum(1, 4 * np.hanning(WINDOW)).astype(np.float32)  # flat-topped, so that no click is lost


@njit(cache=True)
def tapered_pairs(before: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """A row for each slice of `sound`, after the slice before it. Leaves the last slice in `before`."""
    pairs = np.empty((len(sound) // SLICE, 2 * SLICE), np.float32)
    for row in range(len(pairs)):
        for n in range(SLICE):
            pairs[row, n] = before[n] * TAPER[n]
            before[n] = sound[row * SLICE + n]
            pairs[row, SLICE + n] = before[n] * TAPER[SLICE + n]
    return pairs


@njit(cache=True)
def overlap_add(overlap: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Undoes `tapered_pairs`, one slice late. Leaves in `overlap` what the next pair completes."""
    sound = np.empty(len(pairs) * SLICE, np.float32)
    for row in range(len(pairs)):
        for n in range(SLICE):
            sound[row * SLICE + n] = overlap[n] + pairs[row, n] * TAPER[n]
            overlap[n] = pairs[row, SLICE + n] * TAPER[SLICE + n]
    return sound


@njit(cache=True)
def smoothed(powers: np.ndarray) -> np.ndarray:
    """Each row's moving mean, with zeros beyond its ends."""
    means = np.zeros_like(powers)
    for row in range(len(powers)):
        for k in range(BINS):
            total = 0.0
            for near in range(max(k - NEIGHBOURS, 0), min(k + NEIGHBOURS + 1, BINS)):
                total += powers[row, near]
            means[row, k] = total / (2 * NEIGHBOURS + 1)
    return means


class SlicePairs:
    def __init__(self) -> None:
        self._before: np.ndarray | None = None

    def __call__(self, sound: np.ndarray) -> np.ndarray:
        if self._before is None:  # mirrored, since silence before the stream would pass for the room's noise
            self._before = np.resize(sound[SLICE:0:-1], SLICE).astype(np.float32)
        return tapered_pairs(self._before, np.array(sound, np.float32))


class SliceSpectra:
    """Each spectrum is taken over its slice and the one before."""

    def __init__(self) -> None:
        self._pairs = SlicePairs()

    def __call__(self, sound: np.ndarray) -> np.ndarray:
        return np.fft.rfft(self._pairs(sound))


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


def power_spectrum(window: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(window * FLAT_TAPER)) ** 2 + 1e-12
