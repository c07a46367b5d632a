"""Finds syllables without the model: swells of voiced sound. Knocks, hiss and hum have none."""

import numpy as np

from daemon.separation.levels import SPEECH_BAND, decibels
from daemon.separation.slices import SLICE, SliceSpectra
from daemon.units import RATE

PITCH_LAGS = slice(RATE // 400, RATE // 70)
VOICED = 0.5  # the sound's likeness to itself, one pitch period on
SWELL_DB = 6.0  # a syllable rises and falls by at least this
SHORTEST_SLICES = 3


class Syllables:
    def __init__(self) -> None:
        self._spectra = SliceSpectra()
        self._trough = self._peak = np.inf
        self._voiced_slices = 0

    def count(self, window: np.ndarray, *, is_doctor: bool) -> int:
        """How many of the doctor's syllables end in this window."""
        power = np.abs(self._spectra(window)) ** 2
        in_band = np.zeros_like(power)
        in_band[:, SPEECH_BAND] = power[:, SPEECH_BAND]
        likeness = np.fft.irfft(in_band, 2 * SLICE)
        voiced = is_doctor & (likeness[:, PITCH_LAGS].max(axis=1) > VOICED * likeness[:, 0])
        return sum(map(self._ends_syllable, decibels(power).tolist(), voiced.tolist()))

    def _ends_syllable(self, level: float, is_voiced: bool) -> bool:
        if level < self._trough or level < self._peak - SWELL_DB:
            ended = self._peak - self._trough >= SWELL_DB and self._voiced_slices >= SHORTEST_SLICES
            self._trough = self._peak = level
            self._voiced_slices = 0
            return ended
        self._peak = max(self._peak, level)
        self._voiced_slices += is_voiced
        return False
