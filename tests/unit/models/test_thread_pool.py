import threading
import weakref

import numpy as np
import pytest

from models.acoustic.projection import Projection, Projector, multiply, quantise_frames
from models.acoustic.thread_pool import ThreadPool


def random_projection(rng, rows, outputs, inputs):
    frames, weight, bias = (
        rng.standard_normal(shape, np.float32) for shape in ((rows, inputs), (outputs, inputs), outputs)
    )
    return frames, Projection.quantised(weight, bias)


@pytest.mark.parametrize("seed", range(10))
def test_the_work_is_whole_on_return_however_many_help(seed):
    rng = np.random.default_rng(seed)
    frames, projection = random_projection(rng, *(rng.integers(1, 30, 3) * [1, 32, 128]))
    expected, pool = Projector(threads=1)(frames, projection), ThreadPool(threads=5)
    for helpers in rng.integers(0, 6, 40):
        result = np.full_like(expected, np.nan)
        pool.run(multiply, *quantise_frames(frames), *projection, result, helpers=helpers)
        np.testing.assert_array_equal(result.copy(), expected)


def test_the_caller_does_not_wait_for_a_helper_that_is_held_up():
    frames, projection = random_projection(np.random.default_rng(0), 20, 1024, 1024)
    pool, released = ThreadPool(threads=2), threading.Event()
    pool.run(lambda _, is_caller: is_caller or released.wait(), helpers=1)
    result = np.full((20, 1024), np.nan, np.float32)
    pool.run(multiply, *quantise_frames(frames), *projection, result, helpers=1)
    released.set()
    np.testing.assert_array_equal(result, Projector(threads=1)(frames, projection))


def test_work_is_not_kept_for_a_helper_that_is_held_up():
    pool, released, sounds = ThreadPool(threads=2), threading.Event(), weakref.WeakValueDictionary()
    for n in range(20):
        sounds[n] = sound = np.zeros(1)
        pool.run(lambda _, __, is_caller: is_caller or released.wait(), sound, helpers=1)
    kept = len(sounds)
    released.set()
    assert kept <= 3  # the one begun, the one waiting, and `sound`


def test_an_idle_helper_keeps_none_of_its_last_work():
    pool, sound, both, freed = ThreadPool(threads=2), np.zeros(1), threading.Barrier(2), threading.Event()
    weakref.finalize(sound, freed.set)
    pool.run(lambda *_: both.wait(10), sound, helpers=1)
    del sound
    assert freed.wait(10)


def test_helpers_end_with_their_team():
    before = set(threading.enumerate())
    pool = ThreadPool(threads=3)
    helpers = set(threading.enumerate()) - before
    assert len(helpers) == 2
    del pool
    for helper in helpers:
        helper.join(timeout=30)
        assert not helper.is_alive()
