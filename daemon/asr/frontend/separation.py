"""Keeps the patient's voice out of the lapel's sound, by echo cancellation or by the paper's energy rule."""

import numpy as np
from numpy.fft import irfft, rfft

from daemon.asr.frontend.activity import Activity, SeparatedWindow, Separator
from daemon.asr.frontend.echo_canceller import EchoCanceller
from daemon.asr.frontend.echo_coherence import EchoCoherence
from daemon.asr.frontend.spectra import BINS, SLICE, FirstOrder, SlicePairs, overlap_add, smoothed
from daemon.asr.frontend.voice_activity import (
    WORST_LINE_NOISE_DB,
    LevelHistogram,
    VoiceActivityDetector,
    decibels,
    levels_of,
)
from daemon.settings import Separation

# Near-end speech must exceed the *whole* echo somewhere in the spectrum, as if nothing were
# cancelled. So a moved microphone or an unlearned room cannot pass for the doctor.
ECHO_MARGIN, RESIDUAL_MARGIN = 1.0, 2.0
# The residual echo is suppressed only while the doctor is silent. During the doctor's speech,
# suppression costs more words than it saves.
ECHO_LEFT, RESIDUAL_LEFT, LEAST_GAIN = 0.05, 0.3, 0.2
# A new canceller takes all the lapel's sound for echo. So faint noises on the line, before the patient
# has spoken, must not start it: it waits for this level, or for an echo that is plain to see.
LINE_SPEECH_DB = -40
NO_ECHO = np.zeros((2, 1, BINS), np.float32)
PLAINLY_QUIET_DB = 3  # so far under the threshold that smoothing cannot lift it over

CROSSTALK_DB = 35  # a line this far under the lapel holds only what the card leaks between its inputs


class EchoSeparator:
    lag = SLICE

    def __init__(self) -> None:
        self._line_meter, self._lapel_levels = VoiceActivityDetector(WORST_LINE_NOISE_DB), LevelHistogram()
        self._remove_offset = FirstOrder(zero=1.0, pole=0.98)
        self._canceller, self._coherence = EchoCanceller(), EchoCoherence()
        self._expects_echo = False
        self._pairs, self._overlap = SlicePairs(), np.zeros(SLICE, np.float32)

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> SeparatedWindow:
        is_far = self._line_meter.detects_voice(line)
        self._expects_echo |= is_far and self._line_meter.level > LINE_SPEECH_DB
        sound, powers = self._canceller.cancel(self._remove_offset(lapel), line, self._may_echo(is_far))
        pairs = self._pairs(sound)
        spectra = rfft(pairs)
        levels, level = levels_of(spectra)
        if lapel.any():  # in digital silence, the filters' decay would pass for a very quiet room
            self._lapel_levels.add(levels)
        self._coherence.add(sound, line, is_far)
        threshold = self._lapel_levels.threshold
        if powers is None and level < threshold - PLAINLY_QUIET_DB:
            return SeparatedWindow(Activity.of(near=False, far=is_far), overlap_add(self._overlap, pairs))

        power, (echo, residual) = np.abs(spectra) ** 2, NO_ECHO if powers is None else powers
        unexplained = smoothed(
            (power - ECHO_MARGIN * echo - RESIDUAL_MARGIN * residual).mean(0, keepdims=True)
        )[0]
        is_near = bool(decibels(np.maximum(unexplained, 0)) > threshold)
        if is_near and self._coherence.lapel_repeats_line():
            self._canceller.inflate_covariance()
            is_near, self._expects_echo = False, True
        if not is_near and residual.any():
            echo_share = smoothed(ECHO_LEFT * echo + RESIDUAL_LEFT * residual) / (smoothed(power) + 1e-20)
            pairs = irfft(spectra * np.sqrt(np.maximum(1 - echo_share, LEAST_GAIN**2)))
        return SeparatedWindow(Activity.of(near=is_near, far=is_far), overlap_add(self._overlap, pairs))

    def _may_echo(self, is_far: bool) -> bool:
        """Whether to run the canceller. Even far-end noise counts, since its echo can pass for a voice."""
        echo_db = self._line_meter.level + self._canceller.loudest_echo_db
        return self._expects_echo and (is_far or echo_db > self._lapel_levels.threshold - PLAINLY_QUIET_DB)


class EnergySeparator:
    """Mutes the lapel whenever the line has a voice, so words spoken in double talk are lost."""

    lag = 0

    def __init__(self) -> None:
        self._lapel, self._line = VoiceActivityDetector(), VoiceActivityDetector(WORST_LINE_NOISE_DB)

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> SeparatedWindow:
        is_near, is_far = self._lapel.detects_voice(lapel), self._line.detects_voice(line)
        if is_far and self._line.level > self._lapel.level - CROSSTALK_DB:
            return SeparatedWindow(Activity.FAR, np.zeros_like(lapel))
        return SeparatedWindow(Activity.NEAR if is_near else Activity.NONE, lapel)


def separator_for(choice: Separation) -> Separator:
    return EchoSeparator() if choice is Separation.ECHO else EnergySeparator()


class SwitchableSeparator:
    """A separator whose rule a reload can change."""

    def __init__(self, choice: Separation) -> None:
        self._choice, self._rule = choice, separator_for(choice)
        self.lag = self._rule.lag

    def change_to(self, choice: Separation) -> None:
        if choice is not self._choice:
            self._choice, self._rule = choice, separator_for(choice)
            self.lag = self._rule.lag

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> SeparatedWindow:
        return self._rule.separate(lapel, line)
