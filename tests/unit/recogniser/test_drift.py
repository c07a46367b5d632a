"""Two simulated cards."""

import numpy as np
import pytest

from daemon.asr.timing import RATE
from daemon.recogniser.capture.drift import LINE_LEAD_S, REACH, between_samples
from tests.support.simulated_cards import Misalignment, SimulatedCard, joined, tone


def misalignment(lapel, line, seconds):
    error = Misalignment()
    for _, block in joined(lapel, line, tone, seconds, seed=1):
        error.add(block)
    return error


@pytest.mark.parametrize("hertz", [100, 3000, 6500])
def test_sound_is_read_truly_between_its_samples(hertz):
    def wave(places):
        return np.sin(2 * np.pi * hertz * places / RATE)

    places = np.random.default_rng(0).uniform(REACH - 1, 200 - REACH, 5000)
    assert between_samples(wave(np.arange(200)).astype("f4"), places) == pytest.approx(
        wave(places), abs=0.003
    )


@pytest.mark.parametrize(
    ("lapel", "line"),
    [
        (SimulatedCard(48_000, ppm=100), SimulatedCard(44_100, ppm=-100, starts_at=0.4)),
        (SimulatedCard(16_000, ppm=-500, starts_at=0.73), SimulatedCard(48_000, ppm=500)),
    ],
)
def test_drifting_cards_are_held_steady(lapel, line):
    error = misalignment(lapel, line, seconds=130)
    assert len(error.stretches) == 1
    assert error.worst() < LINE_LEAD_S * RATE / 4
    assert error.worst(after_s=60) < 2
    assert error.worst_change_in_a_second(after_s=60) < 0.15


@pytest.mark.parametrize("is_reported", [True, False])
def test_an_overrun_of_either_card_is_marked_and_made_good(is_reported):
    lapel = SimulatedCard(16_000, ppm=200, overruns=((10, 10.33),), reports_overruns=is_reported)
    line = SimulatedCard(16_000, overruns=((25, 25.12),), reports_overruns=is_reported)
    stretches = misalignment(lapel, line, seconds=40).stretches
    assert len(stretches) == 3
    for stretch in stretches[1:]:
        assert np.abs(stretch[:20]).max() < 16  # a millisecond


def test_the_lapel_passes_untouched_and_soon():
    lapel, line = SimulatedCard(16_000, ppm=200), SimulatedCard(48_000, starts_at=0.02)
    given = [
        (at, block[:, 0])
        for at, block in joined(lapel, line, lambda _, times: times, seconds=10)
        if block is not None and len(block)
    ]
    captured = np.concatenate(list(lapel.periods(10))).astype(np.float32)
    passed = np.concatenate([block for _, block in given])
    first = np.searchsorted(captured, passed[0])
    assert first < 0.4 * RATE
    assert np.array_equal(passed, captured[first : first + len(passed)])
    assert max(at - block[-1] for at, block in given) < 0.1
