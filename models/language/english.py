"""The general English component, which knows every word of the vocabulary.

Its text is not to be had, so pocketsphinx's trigram stands in for it: each n-gram is counted as often as
that model expects it in a long text. Rare ones are pruned, and the rest smoothed by Kneser and Ney's
rule: an n-gram keeps only the part of its count that longer n-grams do not explain.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from pocketsphinx import get_model_path

from models.language.sphinx import read_sphinx
from models.language.trigram import MARKERS, Order, Trigram

TEXT_LENGTH = 20_000_000
FEWEST_BIGRAM, FEWEST_TRIGRAM = 3, 5  # these decide the model's size
DISCOUNT = 0.75
SPREAD_SHARE, UNKNOWN_SHARE = 0.05, 0.02  # unigram mass spread over the vocabulary, and kept for others


def general_english(vocabulary: Mapping[str, float]) -> Trigram:
    """`vocabulary` gives each word's weight in the SPREAD_SHARE of the unigram probability."""
    words = sorted(vocabulary)
    size = len(words) + len(MARKERS)
    (_, single_counts), (pairs, pair_counts), (triples, triple_counts) = _expected_counts([*words, *MARKERS])
    is_kept = pair_counts >= FEWEST_BIGRAM
    pairs, pair_counts = pairs[is_kept], pair_counts[is_kept]
    is_kept = (triple_counts >= FEWEST_TRIGRAM) & np.isin(triples // size, pairs)
    is_kept &= np.isin(triples % size**2, pairs)
    triples, triple_counts = triples[is_kept], triple_counts[is_kept]
    history, tail = np.searchsorted(pairs, triples // size), np.searchsorted(pairs, triples % size**2)

    explained = np.bincount(tail, triple_counts - DISCOUNT, len(pairs))
    own_pairs = np.maximum(pair_counts - explained, 1)
    own_singles = single_counts - np.bincount(pairs % size, pair_counts - DISCOUNT, size)
    own_singles = np.append(np.maximum(own_singles, single_counts / 100)[:-1], 0)
    weights = np.array([vocabulary[word] for word in words])
    spread = np.concatenate([SPREAD_SHARE * weights / weights.sum(), [UNKNOWN_SHARE, 0, 0]])
    unigram_probs = spread + (1 - spread.sum()) * own_singles / own_singles.sum()

    totals = single_counts - np.bincount(pairs // size, pair_counts - own_pairs, size)
    bigram_probs, unigram_backoffs = _interpolate(
        own_pairs, pairs // size, totals, unigram_probs[pairs % size]
    )
    trigram_probs, bigram_backoffs = _interpolate(triple_counts, history, pair_counts, bigram_probs[tail])
    return Trigram(
        words,
        (
            Order.of(np.arange(size)[:, None], unigram_probs, unigram_backoffs),
            Order.of(np.stack(np.divmod(pairs, size), axis=1), bigram_probs, bigram_backoffs),
            Order.of(
                np.column_stack(np.unravel_index(triples, (size,) * 3)), trigram_probs, np.ones(len(tail))
            ),
        ),
    )


def _interpolate(
    counts: np.ndarray, history: np.ndarray, totals: np.ndarray, lower_probs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A history's `totals` include its pruned n-grams, whose share goes to the lower order."""
    totals = np.maximum(totals, np.bincount(history, counts, len(totals))).clip(1)
    kept = (counts - DISCOUNT) / totals[history]
    backoffs = 1 - np.bincount(history, kept, len(totals))
    return kept + backoffs[history] * lower_probs, backoffs


def _expected_counts(tokens: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each order, the n-grams coded in base len(tokens) and sorted, with their counts."""
    theirs, (unigrams, bigrams, trigrams) = read_sphinx(Path(get_model_path("en-us/en-us.lm.bin")))
    singles = TEXT_LENGTH * np.exp(unigrams.log_probs)
    singles[theirs.index("<s>")] = singles[theirs.index("</s>")]
    pairs = singles[bigrams.grams[:, 0]] * np.exp(bigrams.log_probs)
    pair_codes, history_codes = (grams[:, :2] @ [len(theirs), 1] for grams in (bigrams.grams, trigrams.grams))
    by_code = np.argsort(pair_codes)
    triples = pairs[by_code[np.searchsorted(pair_codes[by_code], history_codes)]] * np.exp(trigrams.log_probs)

    number = {token: n for n, token in enumerate(tokens)}
    ours = np.array([number.get(word, -1) for word in theirs])
    counted = [(np.arange(len(tokens)), np.bincount(ours[ours >= 0], singles[ours >= 0], len(tokens)))]
    for order, counts in ((bigrams, pairs), (trigrams, triples)):
        grams = ours[order.grams]
        is_known = (grams >= 0).all(axis=1)
        codes = np.ravel_multi_index(tuple(grams[is_known].T), (len(tokens),) * grams.shape[1])
        counted.append((np.sort(codes), counts[is_known][np.argsort(codes)]))
    return counted
