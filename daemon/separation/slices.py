"""A stream as a spectrum for every 25 ms slice, and back."""

import numpy as np

SLICE = 400  # short enough to see the room's noise between two syllables
TAPER = np.sin(np.pi * (np.arange(2 * SLICE) + 0.5) / (2 * SLICE))  # its squares overlap-add to one


class SliceSpectra:
    """Each spectrum is taken over its slice and the one before."""

    def __init__(self) -> None:
        self._last: np.ndarray | None = None

    def __call__(self, sound: np.ndarray) -> np.ndarray:
        # Mirrored at first, since silence before the stream would pass for the room's noise.
        before = sound[SLICE:0:-1] if self._last is None else self._last
        self._last = sound[-SLICE:]
        slices = np.concatenate([before, sound]).reshape(-1, SLICE)
        return np.fft.rfft(np.concatenate([slices[:-1], slices[1:]], axis=1) * TAPER)


class SliceJoiner:
    """Undoes SliceSpectra, one slice late."""

    def __init__(self) -> None:
        self._overlap = np.zeros(SLICE)

    def __call__(self, spectra: np.ndarray) -> np.ndarray:
        pairs = np.fft.irfft(spectra) * TAPER
        sound = pairs[:, :SLICE]
        sound[0] += self._overlap
        sound[1:] += pairs[:-1, SLICE:]
        self._overlap = pairs[-1, SLICE:]
        return sound.astype(np.float32).ravel()
