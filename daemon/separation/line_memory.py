"""The spectra of as much of the line as can still echo."""

import numpy as np

from daemon.separation.distortion import SHAPES, shapes_of
from daemon.separation.emphasis import EMPHASIS, FirstOrder
from daemon.separation.slices import BINS, SLICE, TAPER
from daemon.units import WINDOW

PARTITIONS = 32  # of one slice each: 0.8 s of loudspeaker delay and reverberation
SLICES = WINDOW // SLICE
KEPT = PARTITIONS + SLICES - 1


class LineMemory:
    def __init__(self) -> None:
        self._emphasise = [FirstOrder(zero=EMPHASIS) for _ in range(SHAPES)]
        self._shapes = np.zeros((SLICES + 1, SHAPES, SLICE), np.float32)  # newest first, as are the rest
        self._spectra = np.zeros((KEPT, SHAPES, BINS), np.complex64)
        self._power = np.zeros((KEPT, BINS), np.float32)

    def add(self, window: np.ndarray) -> None:
        self._shapes[-1] = self._shapes[0]
        for n, shape in enumerate(shapes_of(window)):
            self._shapes[:-1, n] = self._emphasise[n](shape).reshape(SLICES, SLICE)[::-1]
        pairs = np.concatenate([self._shapes[1:], self._shapes[:-1]], axis=2)
        self._spectra = np.concatenate([np.fft.rfft(pairs), self._spectra[:-SLICES]])
        self._power = np.concatenate([np.abs(np.fft.rfft(pairs[:, 0] * TAPER)) ** 2, self._power[:-SLICES]])

    def until(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """For each partition, as of that slice of the last window: each shape's spectrum, and the power."""
        ages = slice(SLICES - 1 - number, KEPT - number)
        return self._spectra[ages], self._power[ages]
