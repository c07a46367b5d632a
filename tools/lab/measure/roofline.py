"""How near a live pass is to the limits of this machine, and what takes the rest."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

import cProfile
import json
import pstats
import timeit
from functools import partial

import numpy as np

from daemon.asr.frontend.frontend import HOP
from models.acoustic.cache import EncoderCache
from models.acoustic.network import AcousticModel
from models.acoustic.projection import Projection, multiply, quantise_frames
from models.acoustic.shape import (
    BANDS,
    LAYERS,
    MELS_PER_FRAME,
    OPEN_FRAMES,
    PASS_FRAMES,
    REMEMBERED_FRAMES,
    WIDTH,
)
from models.acoustic.thread_pool import ThreadPool
from tools.cli.options import model_store

PASSES = 50
PARTS = {
    "projections": {"multiply"},
    "rounding": {"quantise_frames"},
    "attention": {"_transform", "attention_weights"},
    "embedding and output": {"_linear", "strided_convolve", "subsample", "classify"},
    "norms, gates, convolution": {"layer_norm", "swish", "glu", "convolve"},
    "memory": {"put", "span"},
}


def multiplications_a_second() -> float:
    """The processor's peak rate, measured with weights that stay in its cache."""
    weight = np.random.default_rng(0).standard_normal((256, WIDTH), np.float32)
    projection, frames = Projection.quantised(weight, weight[:, 0].copy()), weight[: OPEN_FRAMES + HOP]
    rounded, into = quantise_frames(frames), np.empty((len(frames), len(weight)), np.float32)
    alone = partial(ThreadPool(threads=1).run, multiply, *rounded, *projection, into, helpers=0)
    seconds = min(timeit.repeat(alone, number=1, repeat=1000))
    return len(frames) * weight.size / seconds


def profile_passes(network: AcousticModel) -> dict[str, float]:
    """Milliseconds in each part of a pass, in the middle of a long segment."""
    rng, memory = np.random.default_rng(0), EncoderCache()
    network.run(rng.standard_normal(((1 + REMEMBERED_FRAMES + OPEN_FRAMES) * MELS_PER_FRAME, BANDS)), memory)
    features = rng.standard_normal(((1 + OPEN_FRAMES + HOP) * MELS_PER_FRAME, BANDS))
    with cProfile.Profile() as profile:
        for _ in range(PASSES):
            memory.settle()
            network.run(features, memory)
    milliseconds = dict.fromkeys([*PARTS, "Python, sums"], 0.0)
    for (*_, name), (_, _, seconds, *_) in pstats.Stats(profile).stats.items():  # type: ignore[attr-defined]
        part = next((part for part, names in PARTS.items() if name in names), "Python, sums")
        milliseconds[part] += 1000 * seconds / PASSES
    return milliseconds


def main() -> None:
    store = model_store(None)
    weights = [array.ravel() for name, array in store.arrays().items() if name.endswith(".weights")]
    tiled_frames = sum(PASS_FRAMES) / LAYERS
    multiplications = tiled_frames * sum(map(len, weights))
    parts = profile_passes(AcousticModel(store, threads=1))
    reading_s = min(timeit.repeat(lambda: [each.max() for each in weights], number=1))
    figures = {
        "pass": sum(parts.values()),
        **parts,
        "limit: reading the weights once": 1000 * reading_s,
        "limit: multiplying from the cache": 1000 * multiplications / multiplications_a_second(),
    }
    print(json.dumps({"milliseconds": {name: round(ms, 1) for name, ms in figures.items()}}, indent=1))
    print(f"{multiplications / 1e9:.1f} billion multiplications of {sum(map(len, weights)) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
