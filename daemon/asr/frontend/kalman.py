"""The echo canceller's Kalman kernels. `path` and `covariance` are indexed by filter, partition and bin."""

import numpy as np
from numba import njit

from daemon.asr.frontend.echo_reference import SHAPES
from daemon.asr.frontend.spectra import BINS

NEAR_MEMORY = 0.8  # forgetting factor per slice of the near-end power, for about 0.1 s
COVARIANCE_FLOOR = 0.005
SHARED_STRENGTH = 0.7  # how far a bin's covariance follows its partition's mean power, not its own

kernel = njit(cache=True, fastmath=True, error_model="numpy")
single = np.float32  # one double in a loop would halve its speed


@kernel
def _power(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag


@kernel
def echo_spectra(path: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Filters each shape of the line by each path. `line` is indexed by partition, shape and bin."""
    echoes = np.zeros((len(path), SHAPES, BINS), np.complex64)
    for each in range(len(path)):
        for age in range(len(line)):
            for shape in range(SHAPES):
                for k in range(BINS):
                    echoes[each, shape, k] += path[each, age, k] * line[age, shape, k]
    return echoes


@kernel
def echo_powers(path: np.ndarray, covariance: np.ndarray, line_power: np.ndarray) -> np.ndarray:
    """The power spectra of one filter's echo and of its expected residual, ignoring phase."""
    powers = np.zeros((2, BINS), np.float32)
    for age in range(len(line_power)):
        for k in range(BINS):
            powers[0, k] += _power(path[age, k]) * line_power[age, k]
            powers[1, k] += covariance[age, k] * line_power[age, k]
    return powers


@kernel
def update(
    path: np.ndarray,
    covariance: np.ndarray,
    near_power: np.ndarray,
    line: np.ndarray,
    nonlinearity: float,
    errors: np.ndarray,
    coupling: float,
) -> None:
    """The Kalman measurement update. Changes `path`, `covariance` and `near_power` in place."""
    played = np.empty(path.shape[1:], np.complex64)
    for age in range(len(line)):
        for k in range(BINS):
            played[age, k] = line[age, 0, k] + single(nonlinearity) * line[age, 1, k]
    error_power, innovation = np.empty(BINS, np.float32), np.empty(BINS, np.complex64)
    for each in range(len(path)):
        for k in range(BINS):
            near_power[each, k] += single(1 - NEAR_MEMORY) * (_power(errors[each, k]) - near_power[each, k])
            error_power[k] = near_power[each, k] * single(2 / coupling) + single(1e-20)
        for age in range(len(line)):
            for k in range(BINS):
                error_power[k] += covariance[each, age, k] * _power(played[age, k])
        for k in range(BINS):
            innovation[k] = errors[each, k] * (single(1) / error_power[k])
        for age in range(len(line)):
            for k in range(BINS):
                variance = covariance[each, age, k]
                path[each, age, k] += variance * played[age, k].conjugate() * innovation[k]
                covariance[each, age, k] *= single(1) - variance * _power(played[age, k]) / (
                    single(2) * error_power[k]
                )


@kernel
def predict(path: np.ndarray, covariance: np.ndarray, process_noise: np.ndarray, coupling: float) -> None:
    """The Kalman prediction step: the covariance moves towards the path's power, since rooms change."""
    own_share = single((1 - SHARED_STRENGTH) / coupling)
    for each in range(len(path)):
        pace = process_noise[each]
        for age in range(path.shape[1]):
            total = single(0)
            for k in range(BINS):
                total += _power(path[each, age, k])
            shared = single(SHARED_STRENGTH * total / BINS / coupling + COVARIANCE_FLOOR)
            for k in range(BINS):
                strength = own_share * _power(path[each, age, k]) + shared
                covariance[each, age, k] += pace * (strength - covariance[each, age, k])


@kernel
def inflate_covariance(covariance: np.ndarray, factor: float, ceiling: float) -> None:
    """Multiplies the covariance in place, up to `ceiling`. Values already above it stay."""
    flat = covariance.reshape(-1)
    for n in range(len(flat)):
        flat[n] = max(flat[n], min(flat[n] * single(factor), single(ceiling)))
