"""Spots echo that the canceller has missed, by its likeness to the line. It needs no learning."""

import numpy as np

from daemon.separation.canceller import PARTITIONS
from daemon.separation.slices import SLICE

SPAN = 3200  # 0.2 s
SPAN_TAPER = np.sqrt(np.hanning(SPAN)).astype(np.float32)
LOW_BINS = SPAN // 2  # to 4 kHz
ALIKE = 0.18  # two different voices peak near 0.12, an echo at 0.2 to 0.5
STRIDE = 2 * SLICE
# Row r holds the line as it was SPAN_AGES[r] samples ago; column c of its correlation adds LAGS[c].
SPAN_AGES, LAGS = np.arange(PARTITIONS * SLICE, -1, -STRIDE), np.fft.fftfreq(2 * SPAN, 1 / (2 * SPAN))
# An echo has crossed half a metre of air at least. Anything sooner is the doctor leaking onto the line.
IS_ECHO_DELAY = SPAN_AGES[:, None] + LAGS >= 24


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
        earlier = np.lib.stride_tricks.sliding_window_view(self._line, SPAN)[::STRIDE]
        line, lapel = (
            np.fft.rfft(each * SPAN_TAPER, 2 * SPAN)[..., :LOW_BINS] for each in (earlier, self._lapel)
        )
        phases = np.sign(lapel * line.conj())
        return bool(np.abs(np.fft.irfft(phases, 2 * SPAN)[IS_ECHO_DELAY]).max() * SPAN / LOW_BINS > ALIKE)
