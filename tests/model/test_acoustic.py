import hashlib
import shutil

import numpy as np
import pytest

from daemon.asr.loader import load_models
from models.acoustic import checkpoint
from models.acoustic import store as store_module
from models.acoustic.cache import EncoderCache, FrameBuffer
from models.acoustic.shape import revised_with
from models.acoustic.store import MANIFEST, WEIGHTS, ModelStore
from models.clinic.knowledge import Knowledge
from models.files import ModelError


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A tiny checkpoint that passes the hash. `tools/dev setup` converts the real one."""
    folder = tmp_path / "source"
    folder.mkdir()
    for name in checkpoint.SHA256:
        (folder / name).write_bytes(b"tiny")
        monkeypatch.setitem(checkpoint.SHA256, name, hashlib.sha256(b"tiny").hexdigest())
    return folder


def test_an_interrupted_fetch_keeps_the_old_model_and_leaves_nothing_else(source, tmp_path, monkeypatch):
    def interrupted(_checkpoint, _adapter, folder):
        folder.mkdir()
        (folder / WEIGHTS).write_bytes(b"half")
        raise KeyboardInterrupt

    store = ModelStore(tmp_path / "home")
    (store.home / ".fetching/converted").mkdir(parents=True)  # as SIGKILL leaves it
    store.folder.mkdir()
    (store.folder / WEIGHTS).write_bytes(b"old")
    monkeypatch.setattr(store_module, "_convert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        store.install(source, print)
    assert list(store.home.iterdir()) == [store.folder]
    assert (store.folder / WEIGHTS).read_bytes() == b"old"


def test_a_second_fetch_at_the_same_time_is_refused(source, tmp_path):
    store = ModelStore(tmp_path / "home")
    with pytest.raises(ModelError, match="another fetch"):
        store.install(source, report=lambda _: store.install(source, print))


def test_a_checkpoint_with_the_wrong_hash_is_refused(source, tmp_path):
    (source / checkpoint.WEIGHTS).write_bytes(b"other")
    with pytest.raises(ModelError, match=r"model\.safetensors has the wrong SHA-256"):
        ModelStore(tmp_path / "home").install(source, print)
    assert not list((tmp_path / "home").iterdir())


def test_weights_that_load_but_hear_nothing_are_never_ready(store, tmp_path):
    damaged = ModelStore(tmp_path)
    damaged.folder.mkdir()
    shutil.copy(store.folder / MANIFEST, damaged.folder)
    with (damaged.folder / WEIGHTS).open("wb") as weights:
        weights.truncate((store.folder / WEIGHTS).stat().st_size)
    assert store.is_intact()
    assert not damaged.is_intact()
    with pytest.raises(ModelError, match="known clip"):
        load_models(damaged, Knowledge.shipped())


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace("[32, ", "[33, ", 1)])
def test_a_damaged_manifest_is_refused(store, tmp_path, damage):
    damaged = ModelStore(tmp_path)
    damaged.folder.mkdir()
    (damaged.folder / WEIGHTS).symlink_to(store.folder / WEIGHTS)
    (damaged.folder / MANIFEST).write_text(damage((store.folder / MANIFEST).read_text()))
    with pytest.raises(ModelError, match="damaged"):
        damaged.arrays()


def test_a_pass_too_long_for_the_table_of_distances_is_refused(models):
    with pytest.raises(ValueError, match="400 frames"):
        models.network.run(np.zeros((8 * 402, 80)), EncoderCache())


def frames(first, end):
    """With their frame of context."""
    return np.random.default_rng(0).standard_normal((8 * 200, 80), np.float32)[8 * first : 8 * (end + 1)]


def test_frames_that_every_layer_revises_come_out_as_in_one_pass(models):
    memory, run = EncoderCache(), models.network.run
    run(frames(0, min(revised_with(19))), memory)
    log_probs = run(frames(0, 20), memory)
    np.testing.assert_allclose(np.exp(log_probs).sum(axis=1), np.ones(20), 1e-4)
    np.testing.assert_array_equal(log_probs, run(frames(0, 20), EncoderCache()))


def test_a_closed_memory_serves_as_the_settled_one_would_and_is_a_copy(models):
    memory, run = EncoderCache(), models.network.run
    run(frames(0, 100), memory)
    closed, spare = memory.closed(drop_newest=3), memory.closed(drop_newest=3)
    memory.settled = memory.heard = 97
    following = run(frames(97, 110), memory)
    np.testing.assert_array_equal(run(frames(97, 110), closed), following)
    np.testing.assert_array_equal(run(frames(97, 110), spare), following)
    assert not np.allclose(run(frames(97, 110), EncoderCache()), following, atol=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_a_track_keeps_what_was_put_however_it_moves(seed):
    rng, track, plain = np.random.default_rng(seed), FrameBuffer(3), np.zeros((5000, 3), np.float32)
    first = end = 0
    for _ in range(100):
        first, end = rng.integers(first, end + 1), end + rng.integers(1, 40)
        newest = rng.random((rng.integers(1, end - first + 1), 3), np.float32)
        plain[end - len(newest) : end] = newest
        np.testing.assert_array_equal(track.put(newest, first, end), plain[first:end])
