"""Spots echo that the canceller has missed, by its likeness to the line. It needs no learning."""

import numpy as np

from daemon.separation.canceller import PARTITIONS
from daemon.separation.slices import SLICE

SPAN = 3200  # 0.2 s
TAPER = np.sqrt(np.hanning(SPAN)).astype(np.float32)
BINS = SPAN // 2  # to 4 kHz
ALIKE = 0.18  # two different voices peak near 0.12, an echo at 0.2 to 0.5


class Likeness:
    def __init__(self) -> None:
        self._lapel = np.zeros(SPAN, np.float32)
        self._line = np.zeros(SPAN + PARTITIONS * SLICE, np.float32)
        self._line_quiet_for = len(self._line)

    def add(self, lapel: np.ndarray, line: np.ndarray, line_speaks: bool) -> None:
        self._line_quiet_for = 0 if line_speaks else self._line_quiet_for + len(line)
        self._lapel = np.concatenate([self._lapel[len(lapel) :], lapel])
        self._line = np.concatenate([self._line[len(line) :], line])

    def lapel_repeats_line(self) -> bool:
        """Whether their phases agree at any one delay (a cross-correlation with the phase transform)."""
        if self._line_quiet_for >= PARTITIONS * SLICE:
            return False
        earlier = np.lib.stride_tricks.sliding_window_view(self._line, SPAN)[:: 2 * SLICE]
        line, lapel = (np.fft.rfft(each * TAPER, 2 * SPAN)[..., :BINS] for each in (earlier, self._lapel))
        phases = np.sign(lapel * line.conj())
        return bool(np.abs(np.fft.irfft(phases, 2 * SPAN)).max() * SPAN / BINS > ALIKE)
