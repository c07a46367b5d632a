import numpy as np
import pytest
from scipy.signal import correlate

from daemon.asr.timing import RATE
from tests.support import needs_shared
from tools.lab.measure.rooms import DELAY_S, ROOMS, SILENT, SPEECH, SPOKEN_IN, voices_of
from tools.lab.measure.yardstick import SHARED

RECORDING, SECONDS = SHARED / "corpus/train/RES0014.mp3", 30
pytestmark = needs_shared


def sound_of(room, seconds=SECONDS):
    return ROOMS[room].stage(RECORDING, seconds).sound


@pytest.mark.parametrize("room", SPOKEN_IN)
def test_a_room_is_repeatable_and_its_silent_form_lacks_only_the_doctor(room):
    spoken, silent = (ROOMS[name].stage(RECORDING, SECONDS) for name in (room, room + SILENT))
    doctor, (lapel, line) = voices_of(RECORDING).first(SECONDS).sound[:, 0], (spoken.sound - silent.sound).T
    assert not line.any()
    assert np.all(np.abs(lapel) <= np.abs(doctor) + 1e-7)
    assert np.all(np.abs(lapel) >= 0.3 * np.abs(doctor) - 1e-7)
    assert {word.speaker for word in silent.words} == {"patient"}
    assert np.array_equal(spoken.sound, sound_of("plain")) == (room == "plain")


def test_the_bystanders_differ_by_ten_decibels():
    near, far = ((sound_of(f"bystander-{db}") - sound_of("plain"))[:, 0].std() for db in (10, 20))
    assert 20 * np.log10(near / far) == pytest.approx(10)
    assert -20 < 20 * np.log10(near / SPEECH) < -7


def test_the_delay_jumps_only_where_it_should():
    def delays(room):
        pieces = sound_of(room + SILENT, 90).reshape(-1, 15 * RATE, 2)
        return np.array([np.abs(correlate(*each.T)).argmax() / RATE - 15 for each in pieces])

    assert delays("plain") == pytest.approx(DELAY_S, abs=0.02)
    assert np.ptp(delays("delay-jumps")) > 0.05
