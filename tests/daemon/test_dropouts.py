import numpy as np
import pytest

from daemon.dropouts import Dropouts
from daemon.units import RATE, WINDOW
from tests.support import DEMO


def cuts_in(sound):
    dropouts = Dropouts()
    return sum(map(dropouts.cuts_speech, np.split(sound, range(WINDOW + 7, len(sound) - WINDOW, WINDOW + 7))))


@pytest.mark.parametrize(("start_s", "end_s", "cuts"), [(0, 0, 0), (32.0, 32.25, 2), (3.2, 8.5, 0)])
def test_only_a_mute_inside_the_doctors_speech_is_a_cut(start_s, end_s, cuts):
    sound = DEMO.copy()
    sound[int(start_s * RATE) : int(end_s * RATE), 0] = 0
    assert cuts_in(sound) == cuts


def test_a_switchs_click_is_no_speech():
    sound = np.zeros((RATE, 2), np.float32)
    sound[8000:8200, 0] = np.hanning(200)
    assert not cuts_in(sound)
