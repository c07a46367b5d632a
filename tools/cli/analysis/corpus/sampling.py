"""Draws sentences from an interpolated trigram, a word of every unfinished sentence at a time."""

import numpy as np

from models.language.trigram import Trigram
from tools.cli.analysis.corpus.ngrams import codes_of, token_count


class Sampler:
    """P(w | history) = own(w) + backoff * P(w | shorter history), so a draw that misses `own` backs off."""

    def __init__(self, model: Trigram) -> None:
        self._base = base = token_count(model)
        self._codes = [codes_of(order, base) for order in model.orders]
        own = [np.exp(order.log_probs.astype(float)) for order in model.orders]
        for n in (2, 1):
            shorter, codes = model.orders[n - 1], self._codes[n]
            history, tail = (
                np.searchsorted(self._codes[n - 1], part) for part in (codes // base, codes % base**n)
            )
            own[n] -= np.exp(shorter.backoffs[history]) * own[n - 1][tail]
        own[0] /= own[0].sum()
        self._running = [np.append(0, each.clip(0).cumsum()) for each in own]

    def text(self, sentences: int, rng: np.random.Generator) -> np.ndarray:
        """Sampled sentences as token ids, in the form that `trigram_of` takes."""
        end, start = self._base - 2, self._base - 1
        going, histories = np.arange(sentences), np.full(sentences, end * self._base + start)
        owners, tokens = [going], [np.full(sentences, start)]
        while len(going):
            by_history = np.argsort(histories)  # searches in order stay in the processor's cache
            going, histories = going[by_history], histories[by_history]
            words = self._next_words(histories, rng)
            owners.append(going)
            tokens.append(words)
            going, histories = (
                going[words != end],
                (histories % self._base * self._base + words)[words != end],
            )
        return np.concatenate(tokens)[np.argsort(np.concatenate(owners), kind="stable")]

    def _next_words(self, histories: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        words, waiting = np.full(len(histories), self._base - 2), np.arange(len(histories))
        for n in (2, 1, 0):
            codes, running = self._codes[n], self._running[n]
            lowest = histories[waiting] % self._base**n * self._base
            first, past = np.searchsorted(codes, [lowest, lowest + self._base])
            draws = running[first] + rng.random(len(waiting))
            is_hit = draws < running[past]
            words[waiting[is_hit]] = codes[np.searchsorted(running, draws[is_hit], "right") - 1] % self._base
            waiting = waiting[~is_hit]
        return words
