"""Voice activity detection, with a threshold that follows a running histogram of levels (Gur, 4.5)."""

import math

import numpy as np
from numba import njit

from daemon.asr.frontend.spectra import SLICE, SliceSpectra
from daemon.asr.timing import RATE
from daemon.protocol.health import SILENCE_DB

LOWEST_BIN, HIGHEST_BIN = 8, 200  # 160 Hz to 4 kHz, in the spectrum of two slices
SPEECH_BAND = slice(LOWEST_BIN, HIGHEST_BIN)

WORST_LINE_NOISE_DB = -46  # assumed at first, in case a call is joined in mid-word
BINS_PER_DB = 10
MEMORY_S = 15
NOISE_SHARE, LOUD_SHARE = 0.05, 0.9
# A threshold near the doctor's usual level would keep out a second voice, but lose many soft utterances.
OVER_NOISE_DB = (6.0, 16.0)
UNDER_LOUD_DB = 28.0
HUSH_DB, HUSH_WEIGHT = 8.0, 6  # slices this far under the noise count more: a fan has just stopped


def decibels(power: np.ndarray) -> np.ndarray:
    """The speech-band level, against full scale, of each tapered power spectrum."""
    return 10 * np.log10(power[..., SPEECH_BAND].sum(axis=-1) / SLICE**2 + 1e-20)


@njit(cache=True)
def levels_of(spectra: np.ndarray) -> tuple[np.ndarray, float]:
    """The `decibels` of each spectrum's power, and of their mean."""
    levels, total = np.empty(len(spectra)), 0.0
    for row in range(len(spectra)):
        power = 0.0
        for value in spectra[row, LOWEST_BIN:HIGHEST_BIN]:
            power += value.real**2 + value.imag**2
        levels[row] = 10 * np.log10(power / SLICE**2 + 1e-20)
        total += power
    return levels, 10 * np.log10(total / len(spectra) / SLICE**2 + 1e-20)


@njit(cache=True)
def count_levels(counts: np.ndarray, levels: np.ndarray, noise: float) -> tuple[float, float]:
    """Age `counts` and add the audible `levels`, in place. Returns the new noise and loud levels."""
    audible = levels[levels > SILENCE_DB]
    counts *= np.exp(-len(audible) * SLICE / RATE / MEMORY_S)
    for level in audible:
        at = min(int((level - SILENCE_DB) * BINS_PER_DB), len(counts) - 1)
        counts[at] += HUSH_WEIGHT if level < noise - HUSH_DB else 1
    below = np.cumsum(counts)
    low, high = (
        np.searchsorted(below, below[-1] * NOISE_SHARE),
        np.searchsorted(below, below[-1] * LOUD_SHARE),
    )
    return float(low / BINS_PER_DB + SILENCE_DB), float(high / BINS_PER_DB + SILENCE_DB)


class LevelHistogram:
    """A histogram of how often each level has recently occurred, on one channel.

    Gur cuts at the valley under the loudest hump. A call can go minutes with no such hump, or with
    a slammed door for one, so this cuts between two quantiles, which always exist.
    """

    def __init__(self) -> None:
        self._counts = np.zeros(int(-SILENCE_DB * BINS_PER_DB))
        self._noise = self._loud = float(SILENCE_DB)

    def add(self, levels: np.ndarray) -> None:
        self._noise, self._loud = count_levels(self._counts, levels, self._noise)

    @property
    def threshold(self) -> float:
        """The level above which a window holds a voice."""
        least, most = OVER_NOISE_DB
        return self._noise + min(max(self._loud - UNDER_LOUD_DB - self._noise, least), most)


class VoiceActivityDetector:
    """Says whether one channel is louder than its own background."""

    def __init__(self, assumed_noise_db: float = SILENCE_DB) -> None:
        self._spectra, self._levels = SliceSpectra(), LevelHistogram()
        self._levels.add(np.full(2, assumed_noise_db, float))  # outweighed within a second
        self.level: float = SILENCE_DB  # of the latest window

    def detects_voice(self, window: np.ndarray) -> bool:
        levels, self.level = levels_of(self._spectra(window))
        self._levels.add(levels)
        return self.level > self._levels.threshold


def level_of(window: np.ndarray) -> float:
    """The level in decibels relative to full scale, ignoring any DC offset."""
    return _level_of(np.array(window, np.float32))


@njit(cache=True, fastmath=True)
def _level_of(window: np.ndarray) -> float:
    total = squares = 0.0
    for n in range(len(window)):
        sample = np.float64(window[n])
        total, squares = total + sample, squares + sample**2
    return 10 * math.log10(max(squares / len(window) - (total / len(window)) ** 2, 0) + 1e-20)
