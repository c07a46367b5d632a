from itertools import pairwise

import pytest

from hw.panel.light import COLOURS, OFF, RED, Blinker, duty_cycles, look_at
from hw.panel.tower_light import LAMPS
from hw.views import Signal

TIMES = [(tick + 0.5) / 100 for tick in range(1200)]


def played(pattern):
    return tuple(look_at(pattern, seconds)[0] for seconds in TIMES)


def rhythm(signal, patterns=COLOURS):
    return tuple(before != after for before, after in pairwise(played(patterns[signal])))


@pytest.mark.parametrize("patterns", [COLOURS, LAMPS])
def test_every_signal_has_a_pattern_of_its_own(patterns):
    assert len({played(patterns[signal]) for signal in Signal}) == len(Signal)


@pytest.mark.parametrize("patterns", [COLOURS, LAMPS])
def test_no_second_holds_three_flashes(patterns):
    for pattern in patterns.values():
        changes = [before != after for before, after in pairwise(played(pattern))]
        assert max(sum(changes[start : start + 100]) for start in range(len(changes))) <= 4


def test_every_signal_but_dark_starts_lit():
    assert [signal for signal in Signal if look_at(COLOURS[signal], 0)[0] == OFF] == [Signal.DARK]
    assert [signal for signal in Signal if not look_at(LAMPS[signal], 0)[0]] == [Signal.DARK]


def test_a_colour_blind_doctor_can_tell_the_pace_and_the_warnings_by_rhythm():
    signals = [Signal.EASY, Signal.BRISK, Signal.TOO_FAST, Signal.UNHEARD, Signal.ENDING, Signal.FAULT]
    assert len({rhythm(signal) for signal in signals}) == len(signals)


@pytest.mark.parametrize("patterns", [COLOURS, LAMPS])
@pytest.mark.parametrize("signal", [Signal.DOUBT, Signal.HOLDING, Signal.OVERDUE])
def test_doubt_and_holding_share_a_rhythm_with_nothing(patterns, signal):
    assert [other for other in Signal if rhythm(other, patterns) == rhythm(signal, patterns)] == [signal]


def test_a_pattern_starts_afresh_only_when_the_signal_changes():
    blinker = Blinker(COLOURS)
    assert blinker.look(Signal.TOO_FAST, 100.4) == (RED, pytest.approx(0.3))
    assert blinker.look(Signal.TOO_FAST, 100.8) == (OFF, pytest.approx(0.2))
    blinker.look(Signal.EASY, 100.81)
    assert blinker.look(Signal.TOO_FAST, 100.82) == (RED, pytest.approx(0.3))


def test_the_glow_is_dim_but_never_out():
    assert duty_cycles(look_at(COLOURS[Signal.QUIET], 1e6)[0]) == (0, 26, 0)
    assert duty_cycles((0, 30, 0), brightness=0.05) == (0, 1, 0)
