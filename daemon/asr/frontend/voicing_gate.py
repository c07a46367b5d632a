"""A voicing gate, which saves running the model on an empty room's noises: a fan, traffic, a clock."""

import numpy as np

from daemon.asr.frontend.activity import Activity
from daemon.asr.frontend.spectra import SLICE, SliceSpectra
from daemon.asr.timing import RATE

PASS_BUDGET = 12.0  # passes that find no speech, about 5 s of noise
REFILL_A_WINDOW = 1 / 600  # one pass a minute, so that in a calm room even a whisper is heard
HANGOVER_WINDOWS = 15  # how long the gate stays open after a voiced window
PITCH_LAGS = slice(RATE // 400, RATE // 70)
HARMONICS = slice(4, 60)  # 80 to 1200 Hz
ENVELOPE = np.full(15, 1 / 15)  # over 300 Hz
VOICED = 0.17  # a harmonicity that neither hiss nor rumble reaches


def has_voice(window: np.ndarray) -> bool:
    """Whether the spectrum ripples evenly about its envelope, as a pitch's harmonics make it."""
    sizes = np.abs(SliceSpectra()(window))[1:]
    envelopes = np.stack([np.convolve(each, ENVELOPE, "same") for each in sizes]) + 1e-12
    ripple = np.zeros(SLICE + 1)
    ripple[HARMONICS] = (sizes / envelopes - 1).mean(axis=0)[HARMONICS]
    return bool(np.fft.irfft(ripple)[PITCH_LAGS].max() * SLICE / len(ripple[HARMONICS]) > VOICED)


class VoicingGate:
    """After PASS_BUDGET passes that find no speech, lets only voiced sound through."""

    def __init__(self) -> None:
        self._budget = PASS_BUDGET
        self._hangover = 0

    @property
    def is_closed(self) -> bool:
        return self._budget <= 0

    def ignores(self, activity: Activity, sound: np.ndarray) -> bool:
        """Whether the window's near-end activity is only noise. Call this for every window."""
        in_call = Activity.FAR in activity
        self._budget = PASS_BUDGET if in_call else min(PASS_BUDGET, self._budget + REFILL_A_WINDOW)
        self._hangover -= 1
        if not (self.is_closed and Activity.NEAR in activity):
            return False
        if has_voice(sound):
            self._hangover = HANGOVER_WINDOWS
        return self._hangover <= 0

    def count_pass(self, *, found_speech: bool) -> None:
        self._budget = PASS_BUDGET if found_speech else max(-PASS_BUDGET, self._budget - 1)
