"""Estimates a trigram by interpolated Kneser-Ney smoothing, with Chen and Goodman's three discounts."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from models.language.trigram import MARKERS, Order, Trigram, numbered

UNKNOWN_SHARE = 0.2  # the unknown word's share of the discounted unigram probability

Discounts = Callable[[np.ndarray], np.ndarray]  # from all the counts, the discounts for 0, 1, 2, and more


def estimate(sentences: Iterable[Sequence[str]], vocabulary: Mapping[str, float]) -> Trigram:
    """`vocabulary` gives each word's weight in the discounted probability. Other words are unknown."""
    return estimate_numbered(numbered(sentences, sorted(vocabulary)), vocabulary, _three_discounts)


def estimate_numbered(text: np.ndarray, vocabulary: Mapping[str, float], discounts: Discounts) -> Trigram:
    """Like `estimate`, for text that is `numbered` already."""
    words = sorted(vocabulary)
    size = len(words) + len(MARKERS)
    end, start = size - 2, size - 1

    # An n-gram is coded as a number in base `size`, so sorting the codes sorts the n-grams.
    pairs = text[:-1] * size + text[1:]
    within_sentence = (text[:-2] != end) & (text[1:-1] != end)
    trigrams, trigram_counts = np.unique((pairs[:-1] * size + text[2:])[within_sentence], return_counts=True)
    # A lower order counts the different words before it, except at a sentence's start, which has none.
    bigrams, bigram_counts = np.unique(
        np.concatenate([trigrams % size**2, pairs[text[:-1] == start]]), return_counts=True
    )
    unigram_counts = np.bincount(bigrams % size, minlength=size)

    weights = np.array([vocabulary[word] for word in words])
    prior = np.concatenate([weights / weights.sum() * (1 - UNKNOWN_SHARE), [UNKNOWN_SHARE, 0, 0]])
    unigram_probs, _ = _interpolate(unigram_counts, np.zeros(size, int), prior, 1, discounts)
    bigram_probs, unigram_backoffs = _interpolate(
        bigram_counts, bigrams // size, unigram_probs[bigrams % size], size, discounts
    )
    trigram_probs, bigram_backoffs = _interpolate(
        trigram_counts,
        np.searchsorted(bigrams, trigrams // size),
        bigram_probs[np.searchsorted(bigrams, trigrams % size**2)],
        len(bigrams),
        discounts,
    )

    def order(length: int, codes: np.ndarray, probs: np.ndarray, backoffs: np.ndarray) -> Order:
        return Order.of(np.stack(np.unravel_index(codes, (size,) * length), axis=1), probs, backoffs)

    return Trigram(
        words,
        (
            order(1, np.arange(size), unigram_probs, unigram_backoffs),
            order(2, bigrams, bigram_probs, bigram_backoffs),
            order(3, trigrams, trigram_probs, np.ones(len(trigrams))),
        ),
    )


def _interpolate(
    counts: np.ndarray, history: np.ndarray, lower_probs: np.ndarray, histories: int, discounts: Discounts
) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's probability, and the weight that each history gives to the lower order."""
    discount = discounts(counts)[np.minimum(counts, 3)]
    totals = np.bincount(history, counts, histories)
    freed = np.bincount(history, discount, histories)
    backoffs = np.divide(freed, totals, out=np.ones(histories), where=totals > 0)
    return (counts - discount) / totals[history] + backoffs[history] * lower_probs, backoffs


def one_discount(counts: np.ndarray) -> np.ndarray:
    """Kneser and Ney's own rule. It predicts a little worse than three, but is steady on a short text."""
    once, twice = (max(1, int((counts == n).sum())) for n in (1, 2))
    return np.array([0, 1, 1, 1]) * once / (once + 2 * twice)


def _three_discounts(counts: np.ndarray) -> np.ndarray:
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if seen.all():
        count = np.arange(1, 4)
        discounts = count - (count + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if (discounts > 0).all():
            return np.append(0, discounts)
    return np.array([0, 0.5, 1, 1.5])  # too little text to estimate them from
