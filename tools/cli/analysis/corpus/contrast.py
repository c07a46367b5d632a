"""Compares two corpora, and estimates the divergence that chance alone would give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from tools.cli.analysis.corpus.divergence import Modelled, symmetric_divergence
from tools.cli.analysis.corpus.jackknife import FOLDS, chunk_perplexities
from tools.cli.analysis.corpus.sampling import Sampler
from tools.cli.analysis.corpus.texts import Body

DRAWS = 4  # random texts for each estimate, as in Gur's thesis
STEPS = 2 * (DRAWS + FOLDS) + DRAWS


@dataclass(frozen=True)
class CorpusSide:
    name: str
    words: int
    sentences: int
    sampled_kl: list[float]  # divergences from its model to models of equally long texts sampled from it
    chunk_perplexities: list[float]

    @property
    def perplexity(self) -> float:
        return fmean(self.chunk_perplexities)


@dataclass(frozen=True)
class Contrast:
    sides: tuple[CorpusSide, ...]
    vocabulary: int
    kl: float
    shuffled_kl: list[float]  # divergences after shuffling both corpora's chunks into two of the same sizes

    @property
    def chance(self) -> float:
        return fmean(self.shuffled_kl)

    @property
    def times_chance(self) -> float:
        return self.kl / max(self.chance, 0.01)  # chance is 0 if every sentence is the same


def contrast(
    words: Sequence[str], bodies: Sequence[Body], seed: int = 0, on_step: Callable[[], None] = lambda: None
) -> Contrast:
    """Compare two corpora whose tokens index `words`. It calls `on_step` STEPS times."""
    vocabulary, rng = dict.fromkeys(words, 1.0), np.random.default_rng(seed)
    models = [Modelled.of(body.tokens, vocabulary) for body in bodies]
    sides = []
    for body, model in zip(bodies, models, strict=True):
        sampler, sampled = Sampler(model.trigram), []
        for _ in range(DRAWS):
            drawn = Modelled.of(sampler.text(body.sentences, rng), vocabulary)
            sampled.append(symmetric_divergence(model, drawn))
            on_step()
        perplexities = chunk_perplexities(body, vocabulary, on_step)
        sides.append(CorpusSide(body.name, body.words, body.sentences, sampled, perplexities))
    shuffled = []
    for _ in range(DRAWS):
        shuffled.append(_shuffled_divergence(bodies, vocabulary, rng))
        on_step()
    return Contrast(tuple(sides), len(words), symmetric_divergence(*models), shuffled)


def _shuffled_divergence(
    bodies: Sequence[Body], vocabulary: Mapping[str, float], rng: np.random.Generator
) -> float:
    first, second = (body.chunks() for body in bodies)
    chunks = first + second
    hands = np.split(rng.permutation(len(chunks)), [len(first)])
    texts = (np.concatenate([chunks[n] for n in hand]) for hand in hands)
    return symmetric_divergence(*(Modelled.of(text, vocabulary) for text in texts))
