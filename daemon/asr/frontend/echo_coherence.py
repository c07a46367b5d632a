"""Detects echo that the canceller has missed, by cross-correlating the lapel with the line."""

from collections import deque

import numpy as np
from numpy.fft import irfft, rfft

from daemon.asr.frontend.echo_reference import PARTITIONS
from daemon.asr.frontend.spectra import SLICE
from daemon.asr.timing import WINDOW

SPAN = 3200  # 0.2 s
SPAN_TAPER = np.sqrt(np.hanning(SPAN)).astype(np.float32)
LOW_BINS = SPAN // 2  # to 4 kHz
COHERENT = 0.18  # two different voices peak near 0.12, an echo at 0.2 to 0.5
STRIDE = 2 * SLICE
# Row r holds the line as it was SPAN_AGES[r] samples ago; column c of its correlation adds LAGS[c].
SPAN_AGES, LAGS = np.arange(PARTITIONS * SLICE, -1, -STRIDE), np.fft.fftfreq(2 * SPAN, 1 / (2 * SPAN))
# An echo has crossed half a metre of air at least. Anything sooner is the doctor leaking onto the line.
IS_ECHO_DELAY = SPAN_AGES[:, None] + LAGS >= 24


class EchoCoherence:
    def __init__(self) -> None:
        self._lapel, self._line = _silent_windows(SPAN), _silent_windows(SPAN + PARTITIONS * SLICE)
        self._line_quiet_for = PARTITIONS * SLICE
        self._line_phases = np.zeros((len(SPAN_AGES), LOW_BINS), np.complex64)
        self._stale_rows = len(SPAN_AGES)

    def add(self, lapel: np.ndarray, line: np.ndarray, line_speaks: bool) -> None:
        self._line_quiet_for = 0 if line_speaks else self._line_quiet_for + WINDOW
        self._lapel.append(lapel)
        self._line.append(np.array(line, np.float32))
        self._stale_rows = min(self._stale_rows + WINDOW // STRIDE, len(SPAN_AGES))

    def lapel_repeats_line(self) -> bool:
        """Whether the two channels are coherent at any one delay (GCC-PHAT)."""
        if self._line_quiet_for >= PARTITIONS * SLICE:
            return False
        if stale := self._stale_rows:
            spans = np.lib.stride_tricks.sliding_window_view(np.concatenate(self._line), SPAN)[::STRIDE]
            self._line_phases = np.concatenate([self._line_phases[stale:], _phases(spans[-stale:]).conj()])
            self._stale_rows = 0
        coherence = np.abs(irfft(_phases(np.concatenate(self._lapel)) * self._line_phases, 2 * SPAN))
        return bool((coherence * IS_ECHO_DELAY).max() * SPAN / LOW_BINS > COHERENT)


def _silent_windows(samples: int) -> deque[np.ndarray]:
    return deque(np.zeros((samples // WINDOW, WINDOW), np.float32), maxlen=samples // WINDOW)


def _phases(spans: np.ndarray) -> np.ndarray:
    spectra = rfft(spans * SPAN_TAPER, 2 * SPAN)[..., :LOW_BINS]
    return spectra * (1 / (np.abs(spectra) + 1e-20))
