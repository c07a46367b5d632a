"""Subtracts the loudspeaker's echo from the lapel, and says how much of it may be left.

The echo path is a partitioned frequency-domain filter, learned as a Kalman filter with a diagonal
covariance. Such a filter slows its own learning while the doctor talks, and only ever subtracts, so
double talk leaves the doctor's voice whole. Its doubts are kept relative to the ratio of the two
channels' levels, so no gain on either channel changes what it does.
"""

from dataclasses import dataclass

import numpy as np

from daemon.separation.distortion import SHAPES, Distortion
from daemon.separation.slices import SLICE, TAPER

PARTITIONS = 32  # of one slice each: 0.8 s of loudspeaker delay and reverberation
BINS = SLICE + 1
# Two filters race. The steady one cancels deeper; the nimble one follows a doctor who moves.
STEADY, NIMBLE = 0, 1
RESTLESSNESS = np.array([5e-4, 3e-2], np.float32)[:, None, None]
CLEAR_WIN = 0.6  # a filter whose error is this share of the other's is copied over it
DIVERGED = 1.5  # a filter whose error is this many times the lapel itself starts again
FIRST_DOUBT, LEAST_DOUBT = 0.2, 0.005
SHARED_STRENGTH = 0.7  # how far a bin's doubt follows its whole partition's strength, not its own
TRIM_EVERY = 4
# The share of each running sum that one more slice leaves: about 5 s, 0.25 s and 0.1 s of memory.
COUPLING_MEMORY, RACE_MEMORY, NEAR_MEMORY = 0.995, 0.9, 0.8
FAINT = 1e-6  # about 20 dB under the line's usual speech


@dataclass(frozen=True)
class Cancelled:
    sound: np.ndarray  # one slice of the lapel, less the echo
    echo_power: np.ndarray  # the spectrum of the whole echo, whatever its phase
    doubt_power: np.ndarray  # the spectrum of the echo that the filter has yet to learn


class EchoCanceller:
    def __init__(self) -> None:
        self._path = np.zeros((2, PARTITIONS, BINS), np.complex64)
        self._doubt = np.full((2, PARTITIONS, BINS), FIRST_DOUBT, np.float32)
        self._near_power = np.zeros((2, BINS), np.float32)
        self._error_energy = np.zeros(2)
        self._lapel_energy = 0.0
        self._distortion = Distortion()

        self._line = np.zeros((SHAPES, 2 * SLICE), np.float32)
        self._line_spectra = np.zeros((SHAPES, PARTITIONS, BINS), np.complex64)  # newest first
        self._line_power = np.zeros((PARTITIONS, BINS), np.float32)
        self._slices_of_echo_left = 0
        self._slices_learned = 0

        self._coupling_sums = np.zeros(2)
        self._coupling = 0.0  # lapel power over line power: the most that the echo's gain can be

    @property
    def has_echo_left(self) -> bool:
        """Whether the line has spoken so lately that the room may still ring with it."""
        return self._slices_of_echo_left > 0

    def cancel(self, lapel: np.ndarray, line_shapes: np.ndarray, line_speaks: bool) -> Cancelled:
        """Take one slice of the lapel, and `shapes_of` the same slice of the line."""
        self.remember_line(line_shapes)
        self._slices_of_echo_left = PARTITIONS if line_speaks else max(0, self._slices_of_echo_left - 1)
        if not (self._slices_of_echo_left and lapel.any() and self._line_power.any()):
            return Cancelled(lapel, np.zeros(BINS), np.zeros(BINS))  # digital silence teaches nothing

        self._follow_coupling(lapel)
        played = np.tensordot(self._distortion.mix, self._line_spectra, axes=1)
        errors = lapel - _through(self._path, played)
        best = self._race(lapel, errors)
        cancelled = Cancelled(
            sound=errors[best],
            echo_power=(np.abs(self._path[best]) ** 2 * self._line_power).sum(axis=0),
            doubt_power=(self._doubt[STEADY] * self._line_power).sum(axis=0) * self._coupling,
        )
        self._distortion.learn(lapel, _through(self._path[best], self._line_spectra), errors[best])
        self._learn(played, errors)
        return cancelled

    def doubt_more(self) -> None:
        """Learn faster, and claim less, because echo has been seen to get through."""
        self._doubt = np.maximum(self._doubt, np.minimum(4 * self._doubt, FIRST_DOUBT))

    def remember_line(self, shapes: np.ndarray) -> None:
        """Take a slice of the line alone, as one that has no echo to cancel."""
        self._line = np.concatenate([self._line[:, SLICE:], shapes], axis=1)
        self._line_spectra[:, 1:] = self._line_spectra[:, :-1]
        self._line_spectra[:, 0] = np.fft.rfft(self._line)
        self._line_power[1:] = self._line_power[:-1]
        self._line_power[0] = np.abs(np.fft.rfft(self._line[0] * TAPER)) ** 2

    def _follow_coupling(self, lapel: np.ndarray) -> None:
        # Weighted by the line's own energy, since the doctor speaks mostly when the line is faint.
        # For the same reason, a line far fainter than usual does not even age the sums.
        line = float(self._line_power.sum()) / (PARTITIONS * SLICE / 2)
        if line**2 < FAINT * self._coupling_sums[1]:
            return
        self._coupling_sums = COUPLING_MEMORY * self._coupling_sums + line * np.array([lapel @ lapel, line])
        coupling = float(self._coupling_sums[0] / self._coupling_sums[1])
        if coupling < self._coupling:  # the unit of doubt has shrunk, but the doubt itself has not
            ceiling = np.maximum(self._doubt, FIRST_DOUBT)
            self._doubt = np.minimum(self._doubt * (self._coupling / coupling), ceiling)
        self._coupling = coupling

    def _race(self, lapel: np.ndarray, errors: np.ndarray) -> int:
        """Replace a filter that has gone wrong, and its row of `errors`. Returns the better filter."""
        energy = self._error_energy = RACE_MEMORY * self._error_energy + (errors**2).sum(axis=1)
        self._lapel_energy = RACE_MEMORY * self._lapel_energy + float(lapel @ lapel)
        lost = energy > DIVERGED * self._lapel_energy
        self._path[lost], self._doubt[lost] = 0, FIRST_DOUBT
        energy[lost], errors[lost] = self._lapel_energy, lapel

        best = int(energy.argmin())
        if energy[best] < CLEAR_WIN * energy[1 - best]:
            self._path[:], energy[:], errors[:] = self._path[best], energy[best], errors[best]
            self._doubt[STEADY] = self._doubt[best]
        return best

    def _learn(self, played: np.ndarray, errors: np.ndarray) -> None:
        error_spectra = np.fft.rfft(np.concatenate([np.zeros_like(errors), errors], axis=1))
        self._near_power += (1 - NEAR_MEMORY) * (np.abs(error_spectra) ** 2 - self._near_power)
        explained = self._doubt * np.abs(played) ** 2
        expected = explained.sum(axis=1) + 2 * self._near_power / self._coupling + 1e-20
        self._path += self._doubt * played.conj() * (error_spectra / expected)[:, None]
        self._doubt *= 1 - 0.5 * explained / expected[:, None]

        strength = np.abs(self._path) ** 2 / self._coupling
        strength += SHARED_STRENGTH * (strength.mean(axis=2, keepdims=True) - strength)
        self._doubt += RESTLESSNESS * (strength + LEAST_DOUBT - self._doubt)

        # A partition must stay one slice long, or its convolution wraps round. They take turns.
        self._slices_learned += 1
        due = slice(self._slices_learned % TRIM_EVERY, None, TRIM_EVERY)
        self._path[:, due] = np.fft.rfft(np.fft.irfft(self._path[:, due])[..., :SLICE], 2 * SLICE)


def _through(path: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """The newest slice of a signal after a partitioned filter, by overlap-save."""
    return np.fft.irfft((path * spectra).sum(axis=-2))[..., SLICE:]
