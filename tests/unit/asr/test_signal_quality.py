import numpy as np
import pytest

from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.frontend.signal_quality import SignalMonitor
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.health import Caution, Fault
from tests.support import DEMO, GREETING, lapel_only
from tests.support.bad_sounds import crackle, muted, restless_room, white

CALL = DEMO[: len(DEMO) // WINDOW * WINDOW]
PULLED = {
    "zeros": np.zeros(len(CALL)),
    "hiss": white(60, 0.0005)[: len(CALL)],
    "hum": 0.02 * np.sin(2 * np.pi * 50 * np.arange(len(CALL)) / RATE) ** 3,
}


class Box:
    def __init__(self):
        self._rule, self._watch = EchoSeparator(), SignalMonitor()

    def tells(self, sound):
        """What the doctor's display says after each window."""
        told = []
        for window in sound[: len(sound) // WINDOW * WINDOW].astype(np.float32).reshape(-1, WINDOW, 2):
            self._watch.lapel_fails(
                window, self._rule.separate(*self._watch.without_static(window).T).activity
            )
            told.append(self._watch.fault or self._watch.caution or "")
        return told


def test_every_message_fits_the_display():
    assert max(map(len, (*Fault, *Caution))) <= 42


@pytest.mark.parametrize("static", [white, crackle])
def test_static_is_a_fault_within_two_seconds_and_until_it_ends(static):
    box = Box()
    assert set(box.tells(lapel_only(static(20)))[19:]) == {Fault.STATIC}
    assert not any(box.tells(GREETING)[5:])


def test_a_mute_a_noisy_room_and_an_offset_are_no_fault():
    assert not any(Box().tells(lapel_only(np.concatenate([muted(3), restless_room(20)]) + 0.05)))


@pytest.mark.parametrize("line", PULLED)
def test_a_pulled_cable_is_a_warning_until_the_line_speaks_again(line):
    box = Box()
    assert not any(box.tells(np.tile(CALL, (2, 1))))
    assert box.tells(np.stack([CALL[:, 0], PULLED[line]], axis=1))[-1] == Caution.NO_LINE
    assert not any(box.tells(CALL)[50:])


def test_the_warning_lapses_when_the_call_is_over():
    box = Box()
    assert box.tells(np.concatenate([CALL, CALL, CALL * [1, 0]]))[-1] == Caution.NO_LINE
    assert not box.tells(lapel_only(white(120, 0.001)))[-1]


def test_a_doctor_may_talk_for_minutes_over_a_line_of_zeros():
    assert not any(Box().tells(np.concatenate([CALL, CALL, *[GREETING * [1, 0]] * 50])))


@pytest.mark.parametrize(("gain", "told"), [(4, {""}), (20, {"", Caution.CLIPPING})])
def test_only_heavy_clipping_is_a_warning(gain, told):
    assert set(Box().tells((np.tile(GREETING, (3, 1)) * gain).clip(-1, 1))) == told
