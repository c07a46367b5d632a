"""Trains the shipped adapter. It takes hours, so it keeps a checkpoint, and carries on from that."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from models.acoustic.adapter import SHIPPED_ADAPTER, LowRank, save_adapter
from models.training.network import TrainableNetwork
from models.training.trainer import Trainer
from tools.cli.adaptation.examples import example_of, packed
from tools.cli.adaptation.labelling import LONGEST_UTTERANCE_S, Utterance
from tools.cli.common import say
from tools.lab.train.adapter_speech import FOLDER, Speech, adapter_speech, unadapted_store

CHECKPOINT = FOLDER / "checkpoint.pt"
RANK, LEARNING_RATE, STEPS, BATCH = 16, 5e-4, 2400, 4
STEPS_A_CHECKPOINT = 50
# Of the learned change. The whole of it forgets some of what Parakeet knew (Wortsman et al., 2022).
KEPT = 0.7
SHARES = {
    "doctors": 22,
    "patients": 10,
    "accents": 23,
    "readers": 10,
    "prompts": 3,
    "piper": 11,
    "kokoro": 21,
}


def train_adapter(corpus: Path) -> None:
    store = unadapted_store()
    speech, pieces = adapter_speech(corpus), store.pieces()
    network = TrainableNetwork(store.arrays(), RANK)
    trainer = Trainer(network, LEARNING_RATE, STEPS, len(os.sched_getaffinity(0)))
    if CHECKPOINT.exists():
        trainer.resume(CHECKPOINT)
    rng = np.random.default_rng(trainer.taken)
    streams = {source: _endlessly(speakers, rng) for source, speakers in speech.items()}
    losses, started = defaultdict(list), time.monotonic()
    while trainer.taken < STEPS:
        sources = rng.choice(list(SHARES), BATCH, p=np.array([*SHARES.values()]) / sum(SHARES.values()))
        batch = [example_of(next(streams[source]), pieces, rng, strength=1) for source in sources]
        for source, loss in zip(sources, trainer.step(batch), strict=True):
            losses[source].append(loss)
        if trainer.taken % STEPS_A_CHECKPOINT == 0:
            trainer.save(CHECKPOINT)
            say(f"Step {trainer.taken} of {STEPS}, {time.monotonic() - started:.0f} s: {_means(losses)}")
            losses.clear()
    kept = {name: LowRank(down, KEPT * up) for name, (down, up) in network.adapter().items()}
    save_adapter(kept, SHIPPED_ADAPTER)


def _endlessly(speakers: Speech, rng: np.random.Generator) -> Iterator[Utterance]:
    """Epoch after epoch. A speaker's utterances stay in order, from a random start."""
    while True:
        epoch: list[Utterance] = []
        for utterances in speakers:
            start = rng.integers(max(1, len(utterances)))
            epoch += packed([*utterances[start:], *utterances[:start]], LONGEST_UTTERANCE_S, rng)
        yield from (epoch[n] for n in rng.permutation(len(epoch)))


def _means(losses: Mapping[str, list[float]]) -> str:
    return ", ".join(f"{source} {np.mean(losses[source]):.2f}" for source in sorted(losses))
