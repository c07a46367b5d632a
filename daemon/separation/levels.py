"""Speech levels, and a threshold that follows them by a running histogram (Gur, 4.5)."""

import numpy as np

from daemon.separation.slices import SLICE, SliceSpectra
from daemon.units import RATE

SPEECH_BAND = slice(8, 200)  # 160 Hz to 4 kHz, in the spectrum of two slices

SILENCE_DB = -110  # below the last bit of a 16-bit card: a muted input, not a quiet room
WORST_LINE_NOISE_DB = -46  # assumed at first, in case a call is joined in mid-word
BINS_PER_DB = 10
MEMORY_S = 15
NOISE_SHARE, LOUD_SHARE = 0.05, 0.9
OVER_NOISE_DB = (6.0, 16.0)
UNDER_LOUD_DB = 28.0
HUSH_DB, HUSH_WEIGHT = 8.0, 6  # slices this far under the noise count more: a fan has just stopped


def decibels(power: np.ndarray) -> np.ndarray:
    """The speech-band level, against full scale, of each tapered power spectrum."""
    return 10 * np.log10(power[..., SPEECH_BAND].sum(axis=-1) / SLICE**2 + 1e-20)


class LevelHistogram:
    """How often each level has been heard of late, on one channel.

    Gur cuts at the valley under the loudest hump. A call can go minutes with no such hump, or with
    a slammed door for one, so this cuts between two quantiles, which always exist.
    """

    def __init__(self) -> None:
        self._counts = np.zeros(-SILENCE_DB * BINS_PER_DB)

    def add(self, levels: np.ndarray) -> None:
        audible = levels[levels > SILENCE_DB]
        self._counts *= np.exp(-len(audible) * SLICE / RATE / MEMORY_S)
        bins = ((audible - SILENCE_DB) * BINS_PER_DB).astype(int)
        weights = np.where(audible < self._quantiles()[0] - HUSH_DB, HUSH_WEIGHT, 1)
        np.add.at(self._counts, np.minimum(bins, len(self._counts) - 1), weights)

    @property
    def threshold(self) -> float:
        """The level above which a window holds a voice."""
        noise, loud = self._quantiles()
        return float(noise + np.clip(loud - UNDER_LOUD_DB - noise, *OVER_NOISE_DB))

    def _quantiles(self) -> np.ndarray:
        below = np.cumsum(self._counts)
        bins = np.searchsorted(below, below[-1] * np.array([NOISE_SHARE, LOUD_SHARE]))
        return bins / BINS_PER_DB + SILENCE_DB


class VoiceMeter:
    """Says whether one channel is louder than its own background."""

    def __init__(self, assumed_noise_db: float = SILENCE_DB) -> None:
        self._spectra, self._levels = SliceSpectra(), LevelHistogram()
        self._levels.add(np.full(2, assumed_noise_db))  # outweighed within a second
        self.level: float = SILENCE_DB  # of the latest window

    def hears_voice(self, window: np.ndarray) -> bool:
        power = np.abs(self._spectra(window)) ** 2
        self._levels.add(decibels(power))
        self.level = float(decibels(power.mean(axis=0)))
        return self.level > self._levels.threshold
