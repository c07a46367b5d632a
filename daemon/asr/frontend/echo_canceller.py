"""Acoustic echo cancellation: subtracts the loudspeaker's echo from the lapel, and estimates the residual.

The echo path is a partitioned frequency-domain filter, adapted as a Kalman filter with a diagonal
covariance. Such a filter slows its own adaptation while the doctor talks, and only ever subtracts, so
double talk leaves the doctor's voice whole. The covariance is kept relative to the ratio of the two
channels' levels (the coupling), so no gain on either channel changes what the filter does.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.fft import irfft, rfft

from daemon.asr.frontend import kalman
from daemon.asr.frontend.echo_reference import PARTITIONS, SLICES, Distortion, LineMemory
from daemon.asr.frontend.spectra import BINS, EMPHASIS, SLICE, FirstOrder

UNDO_EMPHASIS = (np.abs(rfft([1, -EMPHASIS], 2 * SLICE)) ** -2).astype(np.float32)
# Two filters run in parallel. The slow one cancels deeper; the fast one follows a doctor who moves.
SLOW, FAST = 0, 1
PROCESS_NOISE = np.array([5e-4, 3e-2], np.float32)
COPY_RATIO = 0.6  # a filter whose error is this share of the other's is copied over it
DIVERGED = 1.5  # a filter whose error is this many times the lapel itself starts again
INITIAL_COVARIANCE = 0.2
TRIM_EVERY = 4
# Forgetting factors per slice, which give about 5 s and 0.25 s of memory.
COUPLING_MEMORY, ERROR_MEMORY = 0.995, 0.9
FAINT = 1e-6  # about 20 dB under the line's usual speech


class Cancelled(NamedTuple):
    sound: np.ndarray  # one window of the lapel, less the echo
    # For each slice, the power spectra of the whole echo and of the expected residual echo.
    powers: np.ndarray | None


class EchoCanceller:
    def __init__(self) -> None:
        self._path = np.zeros((2, PARTITIONS, BINS), np.complex64)
        self._covariance = np.full((2, PARTITIONS, BINS), INITIAL_COVARIANCE, np.float32)
        self._near_power = np.zeros((2, BINS), np.float32)
        self._error_energy, self._lapel_energy = [0.0, 0.0], 0.0
        self._distortion = Distortion()
        self._emphasise, self._undo_emphasis = FirstOrder(zero=EMPHASIS), FirstOrder(pole=EMPHASIS)

        self._line = LineMemory()
        self._pending_line: deque[np.ndarray] = deque(maxlen=PARTITIONS // SLICES + 2)
        self._slices_of_echo_left = 0
        self._slices_learned = 0

        self._lapel_by_line = self._line_by_line = 0.0
        self._coupling = 0.0  # lapel power over line power: the most that the echo's gain can be
        self._compile()

    @property
    def has_echo_left(self) -> bool:
        """Whether the line has spoken so lately that the room may still ring with it."""
        return self._slices_of_echo_left > 0

    @property
    def loudest_echo_db(self) -> float:
        """An upper bound on the echo's level, relative to the line."""
        return 10 * math.log10(self._coupling + 1e-20)

    def cancel(self, lapel: np.ndarray, line: np.ndarray, line_speaks: bool) -> Cancelled:
        sound = self._emphasise(lapel)
        self._pending_line.append(np.array(line, np.float32))
        if not (line_speaks or self.has_echo_left):  # the usual case, so it must be cheap
            return Cancelled(self._undo_emphasis(sound), None)
        while self._pending_line:
            self._line.add(self._pending_line.popleft())
        powers = np.zeros((2, SLICES, BINS), np.float32)
        for number, each in enumerate(sound.reshape(SLICES, SLICE)):
            self._slices_of_echo_left = PARTITIONS if line_speaks else max(0, self._slices_of_echo_left - 1)
            spectra, power = self._line.until(number)
            if self._slices_of_echo_left and each.any() and power.any():  # digital silence teaches nothing
                each[:], powers[:, number] = self._cancel_slice(each, spectra, power)
        return Cancelled(self._undo_emphasis(sound), powers * UNDO_EMPHASIS)

    def inflate_covariance(self) -> None:
        """Speeds up adaptation and raises the residual estimate, after echo is seen to get through."""
        kalman.inflate_covariance(self._covariance, 4.0, INITIAL_COVARIANCE)

    def _compile(self) -> None:
        """Compiles the kernels in advance, or captions would stall at the patient's first word."""
        path, covariance, (line, power) = self._path.copy(), self._covariance.copy(), self._line.until(0)
        kalman.echo_spectra(path, line)
        kalman.echo_powers(path[0], covariance[0], power)
        kalman.update(path, covariance, self._near_power.copy(), line, 0.0, line[0], 1.0)
        kalman.predict(path, covariance, PROCESS_NOISE, 1.0)
        kalman.inflate_covariance(covariance, 1.0, INITIAL_COVARIANCE)

    def _cancel_slice(
        self, lapel: np.ndarray, line: np.ndarray, line_power: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        energy, nonlinearity = float(lapel @ lapel), self._distortion.nonlinearity
        self._follow_coupling(energy, float(line_power.sum()) / (PARTITIONS * SLICE / 2))
        echoes = irfft(kalman.echo_spectra(self._path, line))[..., SLICE:]  # by overlap-save
        padded_errors = np.zeros((2, 2 * SLICE), np.float32)
        errors = np.subtract(lapel, echoes[:, 0] + nonlinearity * echoes[:, 1], out=padded_errors[:, SLICE:])
        best = self._choose_filter(lapel, energy, echoes, errors)
        powers = kalman.echo_powers(self._path[best], self._covariance[SLOW], line_power)
        powers[1] *= self._coupling

        self._distortion.learn(lapel, echoes[best], errors[best])
        error_spectra = rfft(padded_errors)
        kalman.update(
            self._path, self._covariance, self._near_power, line, nonlinearity, error_spectra, self._coupling
        )
        kalman.predict(self._path, self._covariance, PROCESS_NOISE, self._coupling)
        self._trim()
        return errors[best], powers

    def _follow_coupling(self, lapel: float, line: float) -> None:
        # Weighted by the line's own energy, since the doctor speaks mostly when the line is faint.
        # For the same reason, a line far fainter than usual does not even age the sums.
        if line**2 < FAINT * self._line_by_line:
            return
        self._lapel_by_line = COUPLING_MEMORY * self._lapel_by_line + lapel * line
        self._line_by_line = COUPLING_MEMORY * self._line_by_line + line * line
        coupling = self._lapel_by_line / self._line_by_line
        if coupling < self._coupling:  # the covariance is relative to the coupling, so rescale it
            kalman.inflate_covariance(self._covariance, self._coupling / coupling, INITIAL_COVARIANCE)
        self._coupling = coupling

    def _choose_filter(
        self, lapel: np.ndarray, lapel_energy: float, echoes: np.ndarray, errors: np.ndarray
    ) -> int:
        """Replace a filter that has gone wrong, and its `echoes` and `errors`. Returns the better filter."""
        energy = self._error_energy
        self._lapel_energy = ERROR_MEMORY * self._lapel_energy + lapel_energy
        for each, error in enumerate(errors):
            energy[each] = ERROR_MEMORY * energy[each] + float(error @ error)
            if energy[each] > DIVERGED * self._lapel_energy:
                self._path[each], self._covariance[each] = 0, INITIAL_COVARIANCE
                energy[each], echoes[each], errors[each] = self._lapel_energy, 0, lapel

        best = FAST if energy[FAST] < energy[SLOW] else SLOW
        other = 1 - best
        if energy[best] < COPY_RATIO * energy[other]:
            self._path[other], energy[other], errors[other] = self._path[best], energy[best], errors[best]
            self._covariance[SLOW] = self._covariance[best]
        return best

    def _trim(self) -> None:
        """The gradient constraint, for a few partitions at a time: it stops circular convolution."""
        self._slices_learned += 1
        due = self._path[:, self._slices_learned % TRIM_EVERY :: TRIM_EVERY]
        taps = irfft(due, norm="ortho")  # with this norm, numpy stays in single precision
        taps[..., SLICE:] = 0
        due[:] = rfft(taps, norm="ortho")
