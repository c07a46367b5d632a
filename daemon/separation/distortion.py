"""Learns how an overdriven loudspeaker bends the line, so that its echo can be cancelled too."""

import numpy as np

SHAPES = 2
MEMORY = 0.997  # a slice, so about 8 s of echo
CAUTION = 0.02  # pulls the bend towards none while the evidence is thin
ENOUGH_EVIDENCE = 100  # slices in which the echo is as loud as all else, or fewer louder ones


def shapes_of(line: np.ndarray) -> np.ndarray:
    """What the loudspeaker's sound is mixed from: the line, and its square with the sign kept."""
    return np.stack([line, line * np.abs(line)])


class Distortion:
    def __init__(self) -> None:
        self.mix = np.array([1, 0], np.float32)
        self._covariance = np.zeros((SHAPES, SHAPES))
        self._likeness = np.zeros(SHAPES)

    def learn(self, lapel: np.ndarray, echoes: np.ndarray, error: np.ndarray) -> None:
        """Fit the lapel to each shape's echo. Slices count less the more else they hold."""
        weighted = echoes / (float(error @ error) + 1e-20)
        self._covariance = MEMORY * self._covariance + weighted @ echoes.T
        self._likeness = MEMORY * self._likeness + weighted @ lapel
        if self._covariance[0, 0] > ENOUGH_EVIDENCE:
            caution = np.diag([0, CAUTION * self._covariance[1, 1] + 1e-20])
            straight, bent = np.linalg.solve(self._covariance + caution, self._likeness)
            if straight > 0.5:  # or the filter is not near the room yet, and the ratio means nothing
                self.mix[1] += 0.05 * (bent / straight - self.mix[1])
