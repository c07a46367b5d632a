import hashlib
import shutil

import numpy as np
import pytest

from daemon.assembly import load_models
from models.acoustic import checkpoint
from models.acoustic import store as store_module
from models.acoustic.network import Memory
from models.acoustic.shape import CONVOLUTION_REACH
from models.acoustic.store import GRAPH, MANIFEST, WEIGHTS, ModelStore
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
    def interrupted(_checkpoint, folder):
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
    for name in (GRAPH, MANIFEST):
        shutil.copy(store.folder / name, damaged.folder)
    with (damaged.folder / WEIGHTS).open("wb") as weights:
        weights.truncate((store.folder / WEIGHTS).stat().st_size)
    assert store.is_intact()
    assert not damaged.is_intact()
    with pytest.raises(ModelError, match="known clip"):
        load_models(damaged, Knowledge.shipped())


def test_memory_is_trimmed_to_the_frames_before_the_open_ones(models):
    features = np.random.default_rng(0).standard_normal((8 * 21, 80), np.float32)
    log_probs, memory = models.network.run(features, Memory.empty())
    trimmed = memory.trimmed(drop_newest=6, keep=10).tensors
    np.testing.assert_allclose(np.exp(log_probs).sum(axis=1), np.ones(20), 1e-4)
    np.testing.assert_array_equal(trimmed["keys_0"], memory.tensors["keys_0"][:, 4:14])
    np.testing.assert_array_equal(trimmed["gated_0"], memory.tensors["gated_0"][-6 - CONVOLUTION_REACH : -6])
