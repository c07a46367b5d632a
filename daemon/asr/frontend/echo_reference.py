"""The echo canceller's reference signal: the line's recent spectra, and the loudspeaker's distortion."""

import numpy as np

from daemon.asr.frontend.spectra import BINS, EMPHASIS, SLICE, TAPER, FirstOrder
from daemon.asr.timing import WINDOW

PARTITIONS = 32  # of one slice each: 0.8 s of loudspeaker delay and reverberation
SLICES = WINDOW // SLICE
KEPT = PARTITIONS + SLICES - 1

SHAPES = 2
MEMORY = 0.997  # forgetting factor per slice, for about 8 s of echo
RIDGE = 0.02  # pulls the nonlinearity towards zero while there is little data
LEAST_ECHO = 100  # slices in which the echo is as loud as all else, or fewer louder ones


class LineMemory:
    def __init__(self) -> None:
        self._emphasise = [FirstOrder(zero=EMPHASIS) for _ in range(SHAPES)]
        self._shapes = np.zeros((SLICES + 1, SHAPES, SLICE), np.float32)  # newest first, as are those below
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
        """Each partition's spectra and power, as they stood at slice `number` of the last window."""
        ages = slice(SLICES - 1 - number, KEPT - number)
        return self._spectra[ages], self._power[ages]


def shapes_of(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two basis signals (shapes) of the loudspeaker's output: the line, and its signed square."""
    return line, line * np.abs(line)


class Distortion:
    def __init__(self) -> None:
        self.nonlinearity = 0.0  # the weight of the signed square
        self._sums = np.zeros((SHAPES, SHAPES + 1))  # the normal equations of the least-squares fit

    def learn(self, lapel: np.ndarray, echoes: np.ndarray, error: np.ndarray) -> None:
        """Fits the lapel to each shape's echo by least squares, weighting noisy slices less."""
        products = echoes @ np.concatenate([echoes, lapel[None]]).T
        self._sums = MEMORY * self._sums + products.astype(float) / (float(error @ error) + 1e-20)
        (linear_power, mixed, linear_lapel), (_, square_power, square_lapel) = self._sums.tolist()
        if linear_power > LEAST_ECHO:
            square_power += RIDGE * square_power + 1e-20
            determinant = linear_power * square_power - mixed**2
            linear = (square_power * linear_lapel - mixed * square_lapel) / determinant
            square = (linear_power * square_lapel - mixed * linear_lapel) / determinant
            if linear > 0.5:  # otherwise the filter has not converged, and the ratio means nothing
                self.nonlinearity += 0.05 * (square / linear - self.nonlinearity)
