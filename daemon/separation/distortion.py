"""Learns how an overdriven loudspeaker bends the line, so that its echo can be cancelled too."""

import numpy as np

SHAPES = 2
MEMORY = 0.997  # a slice, so about 8 s of echo
CAUTION = 0.02  # pulls the bend towards none while the evidence is thin
ENOUGH_EVIDENCE = 100  # slices in which the echo is as loud as all else, or fewer louder ones


def shapes_of(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the loudspeaker's sound is mixed from: the line, and its square with the sign kept."""
    return line, line * np.abs(line)


class Distortion:
    def __init__(self) -> None:
        self.bend = 0.0  # how much of the second shape is played
        self._sums = np.zeros((SHAPES, SHAPES + 1))  # each shape's echo by each, and by the lapel

    def learn(self, lapel: np.ndarray, echoes: np.ndarray, error: np.ndarray) -> None:
        """Fit the lapel to each shape's echo. Slices count less the more else they hold."""
        products = echoes @ np.concatenate([echoes, lapel[None]]).T
        self._sums = MEMORY * self._sums + products.astype(float) / (float(error @ error) + 1e-20)
        (straights, mixed, straight_likeness), (_, bents, bent_likeness) = self._sums.tolist()
        if straights > ENOUGH_EVIDENCE:
            bents += CAUTION * bents + 1e-20
            determinant = straights * bents - mixed**2
            straight = (bents * straight_likeness - mixed * bent_likeness) / determinant
            bent = (straights * bent_likeness - mixed * straight_likeness) / determinant
            if straight > 0.5:  # or the filter is not near the room yet, and the ratio means nothing
                self.bend += 0.05 * (bent / straight - self.bend)
