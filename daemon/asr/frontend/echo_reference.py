"""The line as the echo canceller's reference: its recent spectra, and how the loudspeaker distorts it."""

import numpy as np

from daemon.asr.frontend.spectra import BINS, EMPHASIS, SLICE, TAPER, FirstOrder
from daemon.asr.timing import WINDOW

PARTITIONS = 32  # of one slice each: 0.8 s of loudspeaker delay and reverberation
SLICES = WINDOW // SLICE
KEPT = PARTITIONS + SLICES - 1

SHAPES = 2
MEMORY = 0.997  # a slice, so about 8 s of echo
RIDGE = 0.02  # pulls the bend towards none while the evidence is thin
LEAST_ECHO = 100  # slices in which the echo is as loud as all else, or fewer louder ones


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


def shapes_of(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the loudspeaker's sound is mixed from: the line, and its square with the sign kept."""
    return line, line * np.abs(line)


class Distortion:
    def __init__(self) -> None:
        self.nonlinearity = 0.0  # how much of the second shape is played
        self._sums = np.zeros((SHAPES, SHAPES + 1))  # each shape's echo by each, and by the lapel

    def learn(self, lapel: np.ndarray, echoes: np.ndarray, error: np.ndarray) -> None:
        """Fit the lapel to each shape's echo. Slices count less the more else they hold."""
        products = echoes @ np.concatenate([echoes, lapel[None]]).T
        self._sums = MEMORY * self._sums + products.astype(float) / (float(error @ error) + 1e-20)
        (linear_power, mixed, linear_lapel), (_, square_power, square_lapel) = self._sums.tolist()
        if linear_power > LEAST_ECHO:
            square_power += RIDGE * square_power + 1e-20
            determinant = linear_power * square_power - mixed**2
            linear = (square_power * linear_lapel - mixed * square_lapel) / determinant
            square = (linear_power * square_lapel - mixed * linear_lapel) / determinant
            if linear > 0.5:  # or the filter is not near the room yet, and the ratio means nothing
                self.nonlinearity += 0.05 * (square / linear - self.nonlinearity)
