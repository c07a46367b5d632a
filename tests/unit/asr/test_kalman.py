"""Each kernel against its sum, written plainly."""

import numpy as np
import pytest
from scipy.signal import lfilter

from daemon.asr.frontend import kalman
from daemon.asr.frontend.echo_coherence import EchoCoherence
from daemon.asr.frontend.echo_reference import PARTITIONS
from daemon.asr.frontend.spectra import BINS, SLICE, TAPER, FirstOrder, SlicePairs, overlap_add, smoothed
from daemon.asr.frontend.voice_activity import level_of
from daemon.asr.timing import WINDOW


def close(expected):
    return pytest.approx(expected, rel=1e-3, abs=1e-4)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def spectra(rng, *shape):
    return rng.standard_normal((*shape, 2 * BINS), np.float32).view(np.complex64)


@pytest.fixture
def filters(rng):
    return spectra(rng, 2, PARTITIONS), rng.random((2, PARTITIONS, BINS), np.float32)


def test_echo_spectra_and_powers(rng, filters):
    (path, doubt), line = filters, spectra(rng, PARTITIONS, 2)
    assert kalman.echo_spectra(path, line) == close(np.einsum("fpk,psk->fsk", path, line))
    power = np.abs(line[:, 0]) ** 2
    plain = (np.stack([np.abs(path[0]) ** 2, doubt[0]]) * power).sum(axis=1)
    assert kalman.echo_powers(path[0], doubt[0], power) == close(plain)


def test_correct(rng, filters):
    (path, doubt), line, errors = filters, spectra(rng, PARTITIONS, 2), spectra(rng, 2)
    near = rng.random((2, BINS), np.float32)
    played = line[:, 0] - 0.4 * line[:, 1]
    new_near = kalman.NEAR_MEMORY * near + (1 - kalman.NEAR_MEMORY) * np.abs(errors) ** 2
    expected = (doubt * np.abs(played) ** 2).sum(axis=1) + 2 * new_near / 0.3
    gain = doubt * played.conj() / expected[:, None]
    new_path, new_doubt = path + gain * errors[:, None], doubt * (1 - (gain * played).real / 2)
    kalman.update(path, doubt, near, line, -0.4, errors, 0.3)
    for found, plain in ((path, new_path), (doubt, new_doubt), (near, new_near)):
        np.testing.assert_allclose(found, plain, rtol=1e-4, atol=1e-6)


def test_drift_and_raise_doubt(filters):
    (path, doubt), pace = filters, np.float32([0.01, 0.2])
    strength = np.abs(path) ** 2 / 3
    strength += kalman.SHARED_STRENGTH * (strength.mean(axis=2, keepdims=True) - strength)
    plain = doubt + pace[:, None, None] * (strength + kalman.COVARIANCE_FLOOR - doubt)
    kalman.predict(path, doubt, pace, 3.0)
    np.testing.assert_allclose(doubt, plain, rtol=1e-4)
    kalman.inflate_covariance(doubt, 4.0, 0.5)
    np.testing.assert_allclose(doubt, np.where(plain > 0.5, plain, np.minimum(4 * plain, 0.5)), rtol=1e-4)


def test_pairs_of_slices_and_back(rng):
    sound, pair, overlap = rng.standard_normal(3 * WINDOW), SlicePairs(), np.zeros(SLICE, np.float32)
    pairs = [pair(window) for window in sound.reshape(-1, WINDOW)]
    assert pairs[1][0] == close(sound[WINDOW - SLICE : WINDOW + SLICE] * TAPER)
    assert np.concatenate([overlap_add(overlap, each) for each in pairs])[SLICE:] == close(sound[:-SLICE])


def test_smoothed(rng):
    powers = rng.random((2, BINS), np.float32)
    assert smoothed(powers)[1] == close(np.convolve(powers[1], np.full(9, 1 / 9), "same"))


def test_first_order_and_level(rng):
    sound, through = rng.normal(0.3, 0.01, 2 * WINDOW), FirstOrder(zero=0.9, pole=0.5)
    filtered = np.concatenate([through(window) for window in sound.reshape(-1, WINDOW)])
    assert filtered == close(lfilter([1, -0.9], [1, -0.5], sound))
    assert level_of(sound) == close(10 * np.log10(sound.var()))


@pytest.mark.parametrize("asked_every", [1, 3, 11])
def test_likeness_finds_an_echo_however_seldom_it_is_asked(rng, asked_every):
    line, other = rng.standard_normal((2, 44 * WINDOW), np.float32)
    lapel, likeness = (
        np.concatenate([other[: 22 * WINDOW], np.roll(line, 9000)[22 * WINDOW :]]),
        EchoCoherence(),
    )
    for number, windows in enumerate(zip(lapel.reshape(-1, WINDOW), line.reshape(-1, WINDOW), strict=True)):
        likeness.add(*windows, line_speaks=True)
        if number % asked_every == 0 and number != 22:
            assert likeness.lapel_repeats_line() == (number > 22)
