import numpy as np
import pytest

from daemon.asr.timing import RATE
from tools.lab.benchmark.clock import Clock, Shown
from tools.lab.benchmark.spike import with_compute
from tools.lab.benchmark.turns import TrueTurn, doctors_turns, turn_by_turn
from tools.lab.measure.yardstick import ReferenceWord, Staged


@pytest.mark.parametrize("seed", range(20))
def test_the_clock_ends_where_the_longest_queue_does(seed):
    rng, clock = np.random.default_rng(seed), Clock()
    arrivals, costs = np.sort(rng.uniform(0, 10, 30)), rng.exponential(0.3, 30)
    for arrival, cost in zip(arrivals, costs, strict=True):
        clock.work(arrival, cost)
    assert clock.now == pytest.approx(max(arrival + costs[n:].sum() for n, arrival in enumerate(arrivals)))
    assert clock.processor_s == pytest.approx(costs.sum())


def test_offline_words_wait_for_their_turn_to_end_and_then_for_compute(tmp_path):
    said = [(0.1, 0.5, "doctor"), (0.6, 1.0, "doctor"), (1.5, 2.0, "patient"), (3.0, 3.5, "doctor")]
    wav, clock, heard = tmp_path / "visit.wav", Clock(), []
    Staged(np.full((4 * RATE, 2), [0.25, -0.5]), [ReferenceWord(*each, "word") for each in said]).write(wav)

    def recognise(lapel):
        heard.append((round(len(lapel) / RATE, 2), lapel.mean()))
        return " two  words"

    words = turn_by_turn(wav, clock, recognise)
    assert doctors_turns(wav) == [(0, 1.2), (2.7, 3.7)]
    assert heard == [(1.2, 0.25), (1.0, 0.25)]
    assert [word.text for word in words] == ["two", "words"] * 2
    assert all(word.shown > word.end for word in words)
    assert sum(word.shown - word.end for word in words[::2]) == pytest.approx(clock.processor_s)


@pytest.mark.parametrize(
    ("each_pass", "expected"),
    [(0.1, [1.38, 1.38, 2.02, 11.06]), (0.5, [2.14, 2.14, 3.14, 11.64])],
    ids=["keeping up", "falling behind"],
)
def test_the_spike_pays_for_silent_passes_when_they_ran(each_pass, expected):
    turns, clock = [TrueTurn(0, 1.9), TrueTurn(10, 10.9)], Clock()
    passes_by = [(1.28, 3), (1.28, 3), (1.92, 5), (10.96, 7)]
    printed = [(Shown("word", 0, 0, shown), passes * each_pass) for shown, passes in passes_by]
    assert [word.shown for word in with_compute(printed, turns, clock)] == pytest.approx(expected)
    assert clock.processor_s == pytest.approx(7 * each_pass)
