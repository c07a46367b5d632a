"""Scales mel spectra by the doctor's recent speech, so that the microphone's gain does not matter."""

import numpy as np

from models.acoustic.shape import BANDS
from models.acoustic.speech_statistics import SpeechStatistics

REMEMBERED_MELS = 3000  # 30 s
SHIPPED_WORTH = 200  # the shipped statistics count as 2 s of speech
FLOOR = 1e-5  # of the mean power: where the model's own floor lies for speech at a usual level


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
        """`power` counts too, since at the start of a visit there is nothing else to tell the level by."""
        logs = levelled_logs(np.concatenate([self._speech, power]))
        heard = logs[logs.max(axis=1) > np.log(2 * FLOOR)]  # not the zeros of a muted microphone
        count = len(heard) + SHIPPED_WORTH
        mean = (heard.sum(axis=0) + SHIPPED_WORTH * self._shipped.mean) / count
        variance = (((heard - mean) ** 2).sum(axis=0) + SHIPPED_WORTH * self._shipped.variance) / count
        return (logs[len(self._speech) :] - mean) / np.sqrt(variance)
