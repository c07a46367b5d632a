"""Feature extraction: mel spectra as Parakeet was trained on them, with mean and variance normalisation."""

import numpy as np

from daemon.asr.timing import MEL_STEP, RATE
from models.acoustic.shape import BANDS, MELS_PER_FRAME
from models.acoustic.speech_statistics import SpeechStatistics

SPAN, FFT_SIZE, PRE_EMPHASIS = 400, 512, 0.97

REMEMBERED_MELS = 3000  # 30 s
PRIOR_MELS = 200  # the shipped statistics count as 2 s of speech
FLOOR = 1e-5  # of the mean power: where the model's own floor lies for speech at a usual level


def _filter_bank() -> np.ndarray:
    """Triangles of equal area on Slaney's scale, which is linear to 1 kHz and logarithmic above."""
    mels_at_1khz, growth = 15, 6.4 ** (1 / 27)
    mels = np.linspace(0, mels_at_1khz + np.log(RATE / 2000) / np.log(growth), BANDS + 2)
    corners = 1000 * np.where(mels < mels_at_1khz, mels / mels_at_1khz, growth ** (mels - mels_at_1khz))
    bins = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
    triangles = np.lib.stride_tricks.sliding_window_view(corners, 3)
    return np.stack([np.interp(bins, each, [0, 2 / (each[2] - each[0]), 0]) for each in triangles], axis=1)


FILTER_BANK = _filter_bank()


def levels_of(mels: np.ndarray) -> np.ndarray:
    """The level of each mel spectrum in decibels, with a row for each encoder frame."""
    return 10 * np.log10(mels.sum(axis=1) + 1e-12).reshape(-1, MELS_PER_FRAME)


class MelStream:
    def __init__(self) -> None:
        self._unused = np.zeros(1)  # one sample more than the next span, for the pre-emphasis

    def add(self, sound: np.ndarray) -> np.ndarray:
        """Returns the mel spectra that `sound` completes. It must hold at least SPAN samples."""
        sound = np.concatenate([self._unused, sound])
        emphasised = sound[1:] - PRE_EMPHASIS * sound[:-1]
        spans = np.lib.stride_tricks.sliding_window_view(emphasised, SPAN)[::MEL_STEP]
        self._unused = sound[len(spans) * MEL_STEP :]
        return (np.abs(np.fft.rfft(spans * np.hanning(SPAN), FFT_SIZE)) ** 2 @ FILTER_BANK).astype(np.float32)


def levelled_logs(power: np.ndarray) -> np.ndarray:
    return np.log(power / (power.mean() + 1e-30) + FLOOR)


class Normaliser:
    def __init__(self, shipped: SpeechStatistics) -> None:
        self._shipped = shipped
        self._speech = np.zeros((0, BANDS), np.float32)

    def learn(self, power: np.ndarray) -> None:
        """Remember spectra of speech. Noise or silence here would blank the words that follow it."""
        self._speech = np.concatenate([self._speech, power])[-REMEMBERED_MELS:]

    def normalise(self, power: np.ndarray) -> np.ndarray:
        """The statistics include `power` itself, since at a visit's start there is no other speech."""
        logs = levelled_logs(np.concatenate([self._speech, power]))
        audible = logs[logs.max(axis=1) > np.log(2 * FLOOR)]  # not the zeros of a muted microphone
        count = len(audible) + PRIOR_MELS
        mean = (audible.sum(axis=0) + PRIOR_MELS * self._shipped.mean) / count
        variance = (((audible - mean) ** 2).sum(axis=0) + PRIOR_MELS * self._shipped.variance) / count
        return (logs[len(self._speech) :] - mean) / np.sqrt(variance)
