"""Trigram scores and look-ahead by order-preserving context pre-computing (Zhao, 3.4).

Words are numbered in the order of the lexical tree, so the words under a node are one range. The
n-grams of each history lie side by side in that same order, storing only their last word. One hash
probe turns a history into a *context*; after that, its scores are read in sequence.

A context below len(unigrams) is a history of that one word. The others are the pairs of words that
have trigrams, in the order of their hash slots.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from daemon.search.perfect_hash import ABSENT, PerfectHash, build_hash, find_slot, scatter
from daemon.search.tree import Tree
from models.language.trigram import MARKERS, Trigram

CACHE_SLOTS = 1 << 16


class Tables(NamedTuple):
    unigrams: np.ndarray
    best_unigram: np.ndarray  # under each node; no history changes it
    pairs: PerfectHash
    starts: np.ndarray  # context c's n-grams are starts[c]:starts[c + 1] of the next two
    words: np.ndarray
    scores: np.ndarray
    backoffs: np.ndarray  # of each context
    cached_keys: np.ndarray  # look-ahead, by context and node
    cached_scores: np.ndarray
    unknown_word: int
    first_context: int


def build_tables(model: Trigram, tree: Tree) -> Tables:
    unigrams, bigrams, trigrams = model.orders
    size = len(unigrams.grams)

    def pair_keys(grams: np.ndarray) -> np.ndarray:
        return grams[:, 0].astype(np.int64) * size + grams[:, 1]

    histories, history_of_trigram = np.unique(pair_keys(trigrams.grams), return_inverse=True)
    pairs = build_hash(histories)
    slot_of_history = np.argsort(pairs.keys)
    contexts = np.concatenate([bigrams.grams[:, 0], size + slot_of_history[history_of_trigram]])
    by_context = np.argsort(contexts, kind="stable")
    pair_backoffs = bigrams.backoffs[np.searchsorted(pair_keys(bigrams.grams), pairs.keys)]
    ranges = np.stack([tree.first_word[:-1], tree.first_word[tree.skip]], axis=1)
    return Tables(
        unigrams=unigrams.log_probs,
        best_unigram=_best_in_ranges(unigrams.log_probs, ranges),
        pairs=pairs,
        starts=np.append(0, np.cumsum(np.bincount(contexts, minlength=size + len(histories)))).astype(
            np.int32
        ),
        words=np.concatenate([bigrams.grams[:, 1], trigrams.grams[:, 2]])[by_context],
        scores=np.concatenate([bigrams.log_probs, trigrams.log_probs])[by_context],
        backoffs=np.concatenate([unigrams.backoffs, pair_backoffs]),
        cached_keys=np.full(CACHE_SLOTS, ABSENT, np.int64),
        cached_scores=np.zeros(CACHE_SLOTS),
        unknown_word=len(model.words) + MARKERS.index("<unk>"),
        first_context=len(model.words) + MARKERS.index("<s>"),
    )


@njit(cache=True)
def _best_in_ranges(scores: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    return np.array([scores[first:end].max() for first, end in ranges])


@njit(cache=True)
def _last_word(tables: Tables, context: int) -> int:
    size = len(tables.unigrams)
    return context if context < size else tables.pairs.keys[context - size] % size


@njit(cache=True)
def next_context(tables: Tables, context: int, word: int) -> int:
    """A pair that has no trigrams scores every word as its last word alone does, and so merges with it."""
    size = len(tables.unigrams)
    slot = find_slot(tables.pairs, _last_word(tables, context) * size + word)
    return word if slot == ABSENT else size + slot


@njit(cache=True)
def _best_listed(tables: Tables, context: int, first: int, end: int) -> float:
    start, stop = tables.starts[context], tables.starts[context + 1]
    at = start + np.searchsorted(tables.words[start:stop], first)
    best = -np.inf
    while at < stop and tables.words[at] < end:
        best = max(best, tables.scores[at])
        at += 1
    return best


@njit(cache=True)
def _best_in_range(tables: Tables, context: int, first: int, end: int, best_unigram: float) -> float:
    """Exact, since an interpolated model never lists an n-gram below its backed-off score."""
    word = _last_word(tables, context)
    best = max(best_unigram + tables.backoffs[word], _best_listed(tables, word, first, end))
    if context != word:
        best = max(best + tables.backoffs[context], _best_listed(tables, context, first, end))
    return best


@njit(cache=True)
def word_score(tables: Tables, context: int, word: int) -> float:
    """log P(word | context)"""
    return _best_in_range(tables, context, word, word + 1, tables.unigrams[word])


@njit(cache=True)
def look_ahead(tables: Tables, tree: Tree, context: int, node: int) -> float:
    """The best word_score of any word under `node`."""
    key = context * len(tree.skip) + node
    slot = scatter(key, 0, CACHE_SLOTS)
    if tables.cached_keys[slot] != key:
        first, end = tree.first_word[node], tree.first_word[tree.skip[node]]
        tables.cached_keys[slot] = key
        tables.cached_scores[slot] = _best_in_range(tables, context, first, end, tables.best_unigram[node])
    return tables.cached_scores[slot]
