"""The default rule: cancel the echo, and hear the doctor in whatever no echo could account for."""

from collections import deque

import numpy as np

from daemon.separation.canceller import PARTITIONS, EchoCanceller
from daemon.separation.distortion import SHAPES, shapes_of
from daemon.separation.emphasis import FirstOrder
from daemon.separation.levels import WORST_LINE_NOISE_DB, LevelHistogram, VoiceMeter, decibels, levels_of
from daemon.separation.likeness import Likeness
from daemon.separation.slices import SLICE, SliceJoiner, SliceSpectra
from daemon.separation.speakers import Speaker, Window
from daemon.units import WINDOW

EMPHASIS = 0.9  # the canceller learns faster on a flatter spectrum
UNDO_EMPHASIS = np.abs(np.fft.rfft([1, -EMPHASIS], 2 * SLICE)) ** -2
SMOOTHING = np.full(9, 1 / 9)  # over 180 Hz

# To count, the doctor must top the *whole* echo somewhere in the spectrum, as if nothing were
# cancelled. So a moved microphone or an unlearned room cannot pass for the doctor.
ECHO_MARGIN, DOUBT_MARGIN = 1.0, 2.0
# Where the doctor is not heard, what may be left of the echo is turned down. Where the doctor is,
# that costs more words than it saves.
ECHO_LEFT, DOUBT_LEFT, LEAST_GAIN = 0.05, 0.3, 0.2
# A new canceller takes all the lapel's sound for echo. So faint noises on the line, before the patient
# has spoken, must not start it: it waits for this level, or for an echo that is plain to see.
LINE_SPEECH_DB = -40
NO_ECHO = np.zeros(1)
PLAINLY_QUIET_DB = 3  # so far under the threshold that smoothing cannot lift it over


class EchoRule:
    lag = SLICE

    def __init__(self) -> None:
        self._line_meter, self._lapel_levels = VoiceMeter(WORST_LINE_NOISE_DB), LevelHistogram()
        self._remove_offset = FirstOrder(zero=1.0, pole=0.98)
        self._emphasise_lapel, self._undo_emphasis = FirstOrder(zero=EMPHASIS), FirstOrder(pole=EMPHASIS)
        self._emphasise_line = [FirstOrder(zero=EMPHASIS) for _ in range(SHAPES)]
        self._canceller, self._likeness = EchoCanceller(), Likeness()
        self._expects_echo = False
        # What the canceller has yet to see of the line: all that its memory can hold.
        self._idle_line: deque[np.ndarray] = deque(maxlen=PARTITIONS * SLICE // WINDOW + 1)
        self._spectra, self._joiner = SliceSpectra(), SliceJoiner()

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> Window:
        patient = self._line_meter.hears_voice(line)
        self._expects_echo |= patient and self._line_meter.level > LINE_SPEECH_DB
        sound, echo, doubt = self._cancel(lapel, line, patient and self._expects_echo)
        spectra = self._spectra(sound)
        levels, level = levels_of(spectra)
        if lapel.any():  # or the filters' dying tails would pass for a very quiet room
            self._lapel_levels.add(levels)
        self._likeness.add(sound, line, patient)
        threshold = self._lapel_levels.threshold
        if echo is NO_ECHO and level < threshold - PLAINLY_QUIET_DB:
            return Window(Speaker.of(doctor=False, patient=patient), self._joiner(spectra))

        power = np.abs(spectra) ** 2
        unexplained = _smoothed((power - ECHO_MARGIN * echo - DOUBT_MARGIN * doubt).mean(axis=0))
        doctor = bool(decibels(np.maximum(unexplained, 0)) > threshold)
        if doctor and self._likeness.lapel_repeats_line():
            self._canceller.doubt_more()
            doctor, self._expects_echo = False, True
        if not doctor and doubt.any():
            echo_share = _smoothed(ECHO_LEFT * echo + DOUBT_LEFT * doubt) / (_smoothed(power) + 1e-20)
            spectra *= np.sqrt(np.maximum(1 - echo_share, LEAST_GAIN**2))
        return Window(Speaker.of(doctor=doctor, patient=patient), self._joiner(spectra))

    def _cancel(self, lapel: np.ndarray, line: np.ndarray, patient: bool) -> tuple[np.ndarray, ...]:
        """The lapel less its echo, and each slice's spectra of the echo and of the canceller's doubt."""
        lapel = self._emphasise_lapel(self._remove_offset(lapel))
        if not (patient or self._canceller.has_echo_left):  # most of the day, so it must cost little
            self._idle_line.append(line.copy())
            return self._undo_emphasis(lapel), NO_ECHO, NO_ECHO
        while self._idle_line:
            for shapes in self._sliced_shapes(self._idle_line.popleft()):
                self._canceller.remember_line(shapes)
        slices = [
            self._canceller.cancel(each, shapes, patient)
            for each, shapes in zip(lapel.reshape(-1, SLICE), self._sliced_shapes(line), strict=True)
        ]
        return (
            self._undo_emphasis(np.concatenate([each.sound for each in slices])),
            np.stack([each.echo_power for each in slices]) * UNDO_EMPHASIS,
            np.stack([each.doubt_power for each in slices]) * UNDO_EMPHASIS,
        )

    def _sliced_shapes(self, line: np.ndarray) -> np.ndarray:
        shapes = [each(shape) for each, shape in zip(self._emphasise_line, shapes_of(line), strict=True)]
        return np.stack(shapes).reshape(SHAPES, -1, SLICE).swapaxes(0, 1)


def _smoothed(power: np.ndarray) -> np.ndarray:
    return np.apply_along_axis(np.convolve, -1, power, SMOOTHING, "same")
