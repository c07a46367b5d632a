"""The symmetric Kullback-Leibler divergence between the trigram models of two texts, in bits a word.

    D(P || Q) = sum over all u, v, w of  share(u v) * P(w | u v) * log2(P(w | u v) / Q(w | u v))

`share` is how often u v is the history in P's own text, and w is any word, <unk> or a sentence's end.
After a history, the words that neither model lists are scored by both as after the shorter history,
times a constant. So their sum follows from the shorter history's, and only listed n-grams are visited.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.language.trigram import Trigram
from tools.cli.analysis.corpus.ngrams import codes_in, codes_of, looked_up, merged, token_count, trigram_of


@dataclass(frozen=True)
class Modelled:
    """A text's trigram, and the histories in that text."""

    trigram: Trigram
    histories: np.ndarray  # coded and sorted; a first word's is the end and start markers
    shares: np.ndarray

    @classmethod
    def of(cls, text: np.ndarray, vocabulary: Mapping[str, float]) -> "Modelled":
        trigram = trigram_of(text, vocabulary)
        base = token_count(trigram)
        end = base - 2
        pairs = codes_in(np.append(end, text), 2, base)
        histories, counts = np.unique(pairs[text != end], return_counts=True)
        return cls(trigram, histories, counts / counts.sum())


@dataclass(frozen=True)
class _Level:
    """The n-grams of one length that either model lists. Arrays have a row for each model."""

    grams: np.ndarray
    log_probs: np.ndarray
    divergences: np.ndarray  # after each history, from this model to the other


def symmetric_divergence(first: Modelled, second: Modelled) -> float:
    """D(first || second) + D(second || first). They must have the same vocabulary."""
    models, base = (first.trigram, second.trigram), token_count(first.trigram)
    tokens, histories = np.arange(base), merged(first.histories, second.histories)
    log_probs = np.array([model.orders[0].log_probs for model in models], float)
    level = _Level(tokens, log_probs, _terms(log_probs).sum(axis=1, keepdims=True))
    level = _longer(level, models, 2, tokens)
    level = _longer(level, models, 3, histories)
    nats = sum(
        each.shares @ divergences[np.searchsorted(histories, each.histories)]
        for each, divergences in zip((first, second), level.divergences, strict=True)
    )
    return max(0.0, float(nats / np.log(2)))


def _longer(shorter: _Level, models: tuple[Trigram, Trigram], length: int, histories: np.ndarray) -> _Level:
    base = token_count(models[0])
    listed = [codes_of(model.orders[length - 1], base) for model in models]
    grams = merged(*listed)
    history = np.searchsorted(histories, grams // base)
    lower = shorter.log_probs[:, np.searchsorted(shorter.grams, grams % base ** (length - 1))]
    backoffs, log_probs = np.zeros((2, len(histories))), np.empty_like(lower)
    for n, model in enumerate(models):
        context, order = model.orders[length - 2 : length]
        backoffs[n] = looked_up(codes_of(context, base), context.backoffs, histories, backoffs[n])
        log_probs[n] = looked_up(listed[n], order.log_probs, grams, backoffs[n, history] + lower[n])

    def by_history(values: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(history, row, len(histories)) for row in values])

    after_shorter = shorter.divergences[:, histories % base ** (length - 2)]
    unlisted_terms, unlisted_mass = after_shorter - by_history(_terms(lower)), 1 - by_history(np.exp(lower))
    unlisted = np.exp(backoffs) * (unlisted_terms + unlisted_mass * (backoffs - backoffs[::-1]))
    return _Level(grams, log_probs, by_history(_terms(log_probs)) + unlisted)


def _terms(log_probs: np.ndarray) -> np.ndarray:
    return np.exp(log_probs) * (log_probs - log_probs[::-1])
