"""The default rule: cancel the echo, and hear the doctor in whatever no echo could account for."""

import numpy as np
from numpy.fft import irfft, rfft

from daemon.separation.canceller import EchoCanceller
from daemon.separation.emphasis import FirstOrder
from daemon.separation.levels import WORST_LINE_NOISE_DB, LevelHistogram, VoiceMeter, decibels, levels_of
from daemon.separation.likeness import Likeness
from daemon.separation.slices import BINS, SLICE, SlicePairs, overlap_add, smoothed
from daemon.separation.speakers import Speaker, Window

# To count, the doctor must top the *whole* echo somewhere in the spectrum, as if nothing were
# cancelled. So a moved microphone or an unlearned room cannot pass for the doctor.
ECHO_MARGIN, DOUBT_MARGIN = 1.0, 2.0
# Where the doctor is not heard, what may be left of the echo is turned down. Where the doctor is,
# that costs more words than it saves.
ECHO_LEFT, DOUBT_LEFT, LEAST_GAIN = 0.05, 0.3, 0.2
# A new canceller takes all the lapel's sound for echo. So faint noises on the line, before the patient
# has spoken, must not start it: it waits for this level, or for an echo that is plain to see.
LINE_SPEECH_DB = -40
NO_ECHO = np.zeros((2, 1, BINS), np.float32)
PLAINLY_QUIET_DB = 3  # so far under the threshold that smoothing cannot lift it over


class EchoRule:
    lag = SLICE

    def __init__(self) -> None:
        self._line_meter, self._lapel_levels = VoiceMeter(WORST_LINE_NOISE_DB), LevelHistogram()
        self._remove_offset = FirstOrder(zero=1.0, pole=0.98)
        self._canceller, self._likeness = EchoCanceller(), Likeness()
        self._expects_echo = False
        self._pairs, self._overlap = SlicePairs(), np.zeros(SLICE, np.float32)

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> Window:
        patient = self._line_meter.hears_voice(line)
        self._expects_echo |= patient and self._line_meter.level > LINE_SPEECH_DB
        sound, powers = self._canceller.cancel(self._remove_offset(lapel), line, self._may_echo(patient))
        pairs = self._pairs(sound)
        spectra = rfft(pairs)
        levels, level = levels_of(spectra)
        if lapel.any():  # or the filters' dying tails would pass for a very quiet room
            self._lapel_levels.add(levels)
        self._likeness.add(sound, line, patient)
        threshold = self._lapel_levels.threshold
        if powers is None and level < threshold - PLAINLY_QUIET_DB:
            return Window(Speaker.of(doctor=False, patient=patient), overlap_add(self._overlap, pairs))

        power, (echo, doubt) = np.abs(spectra) ** 2, NO_ECHO if powers is None else powers
        unexplained = smoothed((power - ECHO_MARGIN * echo - DOUBT_MARGIN * doubt).mean(0, keepdims=True))[0]
        doctor = bool(decibels(np.maximum(unexplained, 0)) > threshold)
        if doctor and self._likeness.lapel_repeats_line():
            self._canceller.doubt_more()
            doctor, self._expects_echo = False, True
        if not doctor and doubt.any():
            echo_share = smoothed(ECHO_LEFT * echo + DOUBT_LEFT * doubt) / (smoothed(power) + 1e-20)
            pairs = irfft(spectra * np.sqrt(np.maximum(1 - echo_share, LEAST_GAIN**2)))
        return Window(Speaker.of(doctor=doctor, patient=patient), overlap_add(self._overlap, pairs))

    def _may_echo(self, patient: bool) -> bool:
        """The far room's noise is no voice on the line, and yet its echo can pass for one on the lapel."""
        echo_db = self._line_meter.level + self._canceller.loudest_echo_db
        return self._expects_echo and (patient or echo_db > self._lapel_levels.threshold - PLAINLY_QUIET_DB)
