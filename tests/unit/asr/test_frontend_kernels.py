"""What makes an idle room cheap must change no result."""

import numpy as np
import pytest

from daemon.asr.frontend import voice_activity
from daemon.asr.frontend.echo_canceller import EchoCanceller
from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.frontend.spectra import SLICE, SliceSpectra
from daemon.asr.timing import RATE, WINDOW
from tests.support import DEMO, GREETING


def test_the_levels_kernel_agrees_with_decibels():
    spectra = SliceSpectra()(GREETING[RATE : RATE + WINDOW, 0])
    each, mean = voice_activity.levels_of(spectra)
    assert each == pytest.approx(voice_activity.decibels(np.abs(spectra) ** 2))
    assert mean == pytest.approx(voice_activity.decibels((np.abs(spectra) ** 2).mean(axis=0)))


def test_the_histogram_kernel_agrees_with_weighted_quantiles():
    counts, noise = np.zeros(-int(voice_activity.SILENCE_DB) * voice_activity.BINS_PER_DB), -50.0
    heard, weights = np.zeros(0), np.zeros(0)
    for new in np.random.default_rng(0).uniform(-130, 0, (200, 4)):
        audible = new[new > voice_activity.SILENCE_DB]
        weights *= np.exp(-len(audible) * SLICE / RATE / voice_activity.MEMORY_S)
        weights = np.append(
            weights, np.where(audible < noise - voice_activity.HUSH_DB, voice_activity.HUSH_WEIGHT, 1)
        )
        heard = np.append(heard, audible)
        noise, loud = voice_activity.count_levels(counts, new, noise)
        shares = [voice_activity.NOISE_SHARE, voice_activity.LOUD_SHARE]
        plain = np.quantile(heard, shares, weights=weights, method="inverted_cdf")
        assert [noise, loud] == pytest.approx(plain, abs=1 / voice_activity.BINS_PER_DB)


def test_a_canceller_that_rests_gives_the_same_as_one_that_never_does(monkeypatch):
    sound = DEMO[: 20 * RATE] + np.random.default_rng(0).normal(0, 1e-4, (20 * RATE, 2)).astype(np.float32)

    def separated():
        rule = EchoSeparator()
        windows = [rule.separate(*each.T) for each in sound.reshape(-1, WINDOW, 2)]
        return [(each.activity, each.sound.tobytes()) for each in windows]

    resting = separated()
    monkeypatch.setattr(EchoCanceller, "has_echo_left", True)
    assert resting == separated()
