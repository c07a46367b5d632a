import numpy as np
import pytest
import torch

from daemon.asr.frontend.features import MelStream, Normaliser
from models.acoustic.adapter import LowRank
from models.acoustic.cache import EncoderCache
from models.acoustic.conversion import Conversion
from models.acoustic.example import Example
from models.acoustic.pieces import encode_words
from models.acoustic.projection import Projection
from models.acoustic.shape import HOPS, LAYERS, MELS_PER_FRAME, revised_with
from models.acoustic.speech_statistics import SpeechStatistics
from models.training.network import FrozenProjection, TrainableNetwork, joined
from models.training.trainer import Trainer
from tests.support import DEMO


@pytest.fixture(scope="module")
def network(models):
    return TrainableNetwork(models.network.arrays, rank=2)


def features(frames):
    mels = MelStream().add(DEMO[:, 0])[: (1 + frames) * MELS_PER_FRAME]
    return Normaliser(SpeechStatistics.shipped()).normalise(mels).astype(np.float32)


def random_adapter(network, size):
    rng = np.random.default_rng(0)
    return {
        name: LowRank(down, size * rng.standard_normal(up.shape, np.float32))
        for name, (down, up) in network.adapter().items()
    }


@pytest.mark.parametrize("hop", HOPS)
def test_training_sees_the_very_passes_that_the_box_runs(models, network, hop):
    sound, adapter = features(105 // hop * hop), random_adapter(network, 0.25)
    network.start_from(adapter)
    with torch.no_grad():
        passes = network.run(sound, hop, revised_with(hop)).exp().numpy()

    def differences(live):
        cache = EncoderCache()
        for n, trained in enumerate(passes, 1):
            chances = np.exp(live.run(sound[cache.settled * 8 : (n * hop + 1) * 8], cache))
            cache.settle()
            yield np.abs(chances[-len(trained) :] - trained[-len(chances) :]).max(axis=1).mean()

    alike, unlike = (np.mean([*differences(models.network.with_adapter(each))]) for each in (adapter, {}))
    assert alike < 0.01
    assert unlike > 3 * alike


def test_the_backward_kernel_is_the_transpose_however_unlike_the_outputs_are():
    rng = np.random.default_rng(0)
    weight = rng.standard_normal((256, 128), np.float32) * np.logspace(-2, 0, 256, dtype=np.float32)[:, None]
    gradient = rng.standard_normal((9, 256), np.float32) / np.linalg.norm(weight, axis=1)
    frozen = FrozenProjection(Projection.quantised(weight, np.ones(256, np.float32)))
    error = frozen.backward(torch.from_numpy(gradient)).numpy() - gradient @ weight
    assert np.linalg.norm(error) < 0.04 * np.linalg.norm(gradient @ weight)


@pytest.mark.parametrize("look_ahead", [0, 2, 5])
def test_joined_passes_have_each_frame_once_and_in_order(look_ahead):
    frames = torch.arange(4)[:, None] * 3 + torch.arange(-5, 3)
    assert joined(frames[..., None], 3, look_ahead).flatten().tolist() == list(range(12))


def test_an_interrupted_run_carries_on_to_the_same_adapter_and_learns(models, network, tmp_path):
    pieces = encode_words("good warning".split(), {piece: n for n, piece in enumerate(models.network.pieces)})
    batch = [Example(features(18), pieces, 1.4, 18, [0] * LAYERS, 0)]
    network.start_from(random_adapter(network, 0))
    trainer = Trainer(network, 4e-3, steps=5, threads=1)
    [first], _ = trainer.step(batch), trainer.step(batch)
    trainer.save(tmp_path / "checkpoint")
    losses = [trainer.step(batch) for _ in range(3)]
    resumed = Trainer(network, 4e-3, steps=5, threads=1)
    resumed.resume(tmp_path / "checkpoint")
    assert [resumed.step(batch) for _ in range(resumed.taken, 5)] == losses
    assert losses[-1][0] < 0.8 * first


def test_conversion_merges_an_adapter():
    rng = np.random.default_rng(0)
    weight, change = rng.standard_normal((32, 128), np.float32), LowRank(np.ones((1, 128)), np.ones((32, 1)))
    arrays = dict(Conversion(None, {"p": change})._projection("p", (weight, weight[:, 0])))
    merged = Projection.named("p", arrays)
    np.testing.assert_allclose(merged.whole_numbers() * merged.scales[:, None], weight + 1, atol=0.06)


def test_words_are_cut_into_the_pieces_that_the_model_writes(models):
    pieces = models.network.pieces
    heard = models.network.run(features(45), EncoderCache()).argmax(axis=1)
    written = [n for n, last in zip(heard, [-1, *heard], strict=False) if n not in (last, len(pieces))]
    words = "good morning what brings you in today".split()
    assert encode_words(words, {piece: n for n, piece in enumerate(pieces)}) == written
