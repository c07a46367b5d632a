from dataclasses import replace

import numpy as np
import pytest

from daemon.asr.decoder.boundaries import BoundaryTracker
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.frontend.recent_frames import KEPT_FRAMES, RecentFrames
from daemon.asr.timing import FRAME_S
from models.acoustic.shape import BOUNDARY_STATES
from tests.support import pass_of


def record(kinds, start=0):
    """Each frame's state is its number."""
    new = pass_of(np.zeros((len(kinds), 2)), kinds, start)
    states = new.states.copy()
    states[:, BOUNDARY_STATES] = np.arange(len(kinds))[:, None]
    return replace(new, states=states)


def word(first, last=None):
    return WordHypothesis("word", first, last or first, 1.0)


@pytest.mark.parametrize("second", [11, 13, 15])
def test_a_pause_is_measured_on_the_sound_wherever_the_model_puts_the_next_word(second):
    boundaries = BoundaryTracker()
    boundaries.accept_pass(record("____eeeee____eeeeeeee___"))
    silences = [boundaries.before(word(at)).silence_s for at in (5, second, 18)]
    assert silences[1:] == pytest.approx([4 * FRAME_S, 0])


def test_a_boundary_spans_records_and_keeps_the_last_word_s_states():
    boundaries = BoundaryTracker()
    boundaries.accept_pass(record("____eeeee________"))
    boundaries.before(word(5, 7))
    boundaries.begin()
    assert boundaries.after_last(3.0).silence_s == pytest.approx(3.0 - 9 * FRAME_S)
    boundaries.accept_pass(record("____eeee___", start=4.0))
    boundary = boundaries.before(word(4))
    assert boundary.silence_s == pytest.approx(4.0 - 5 * FRAME_S)
    assert boundary.states[:, 0].tolist() == [7, 10.5, 4]


@pytest.mark.parametrize("seed", range(5))
def test_recent_frames_hold_the_latest_revision_of_each_frame(seed):
    rng, recent, whole, settled = np.random.default_rng(seed), RecentFrames(), [], 0
    for _ in range(60):
        rows = rng.random(len(whole) - settled + rng.integers(1, 8))
        settles = max(0, len(rows) - 23)
        recent.revise(rows, settles)
        whole[settled:], settled = rows.tolist(), settled + settles
        assert recent.between(-5, recent.end + 5).tolist() == whole[-KEPT_FRAMES:]


def test_a_record_s_lead_in_is_never_a_pause_after_its_first_word():
    boundaries = BoundaryTracker()
    boundaries.accept_pass(record("______eeeeeeee___"))
    assert [boundaries.before(word(at)).silence_s for at in (1, 9)] == pytest.approx([6 * FRAME_S, 0])
