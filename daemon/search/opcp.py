"""Mixture scores and look-ahead, from the tables.

A *history* is the last two words, as one number. For a new one, each component takes one hash probe to
find its context; after that, its scores are read in sequence.
"""

import numpy as np
from numba import njit

from daemon.search.perfect_hash import ABSENT, find_slot, scatter
from daemon.search.tables import HISTORY_SLOTS, SCORE_SLOTS, Ngrams, Tables
from daemon.search.tree import Tree


@njit(cache=True)
def next_history(tables: Tables, history: int, word: int) -> int:
    size = len(tables.shares)
    return history % size * size + word


@njit(cache=True)
def _best_listed(ngrams: Ngrams, context: int, first: int, end: int) -> float:
    start, stop = ngrams.starts[context], ngrams.starts[context + 1]
    at = start + np.searchsorted(ngrams.words[start:stop], first)
    best = 0.0
    while at < stop and ngrams.words[at] < end:
        best = max(best, ngrams.probs[at])
        at += 1
    return best


@njit(cache=True)
def _mixed_best(tables: Tables, slot: int, first: int, end: int, best_unigrams: np.ndarray) -> float:
    """The weighted sum of each component's best probability for the tokens in a range.

    Each best is exact, since an interpolated model never lists an n-gram below its backed-off score.
    """
    total = 0.0
    for component, best in enumerate(best_unigrams):
        if best > 0:
            for context in tables.cache.contexts[slot, component]:
                if context != ABSENT:
                    listed = _best_listed(tables.ngrams, context, first, end)
                    best = max(best * tables.ngrams.backoffs[context], listed)
            total += tables.weights[component] * best
    return total


@njit(cache=True)
def _prepared(tables: Tables, history: int) -> int:
    """The slot of the cache that holds a history's contexts, and each class's probability after it."""
    cache, ngrams, size = tables.cache, tables.ngrams, len(tables.shares)
    slot = scatter(history, 0, HISTORY_SLOTS)
    if cache.histories[slot] != history:
        cache.histories[slot] = history
        for component, stand_ins in enumerate(ngrams.stand_ins):
            before_last, last = stand_ins[history // size], stand_ins[history % size]
            pair = find_slot(ngrams.pairs, before_last * size + last % size)
            cache.contexts[slot, component, 0] = last
            cache.contexts[slot, component, 1] = ABSENT if pair == ABSENT else ngrams.stand_ins.size + pair
        classes = cache.class_probs.shape[1]
        for each, token in enumerate(range(tables.unknown_word - classes, tables.unknown_word)):
            cache.class_probs[slot, each] = _mixed_best(
                tables, slot, token, token + 1, tables.unigrams[token]
            )
    return slot


@njit(cache=True)
def word_score(tables: Tables, history: int, word: int) -> float:
    """log P(word | history)"""
    cache, key = tables.cache, -2 - (history * len(tables.shares) + word)  # nodes have the keys from 0 up
    place = scatter(key, 0, SCORE_SLOTS)
    if cache.score_keys[place] != key:
        slot = _prepared(tables, history)
        as_itself = _mixed_best(tables, slot, word, word + 1, tables.unigrams[word])
        by_class = cache.class_probs[slot, tables.class_of[word]] * tables.shares[word]
        cache.score_keys[place], cache.scores[place] = key, np.log(as_itself + by_class)
    return cache.scores[place]


@njit(cache=True)
def look_ahead(tables: Tables, tree: Tree, history: int, node: int) -> float:
    """No word under `node` has a better word_score. Classes are never expanded into their members."""
    cache, key = tables.cache, history * len(tree.skip) + node
    place = scatter(key, 0, SCORE_SLOTS)
    if cache.score_keys[place] != key:
        slot, first, end = _prepared(tables, history), tree.first_word[node], tree.first_word[tree.skip[node]]
        as_itself, by_class = _mixed_best(tables, slot, first, end, tables.best_unigrams[node]), 0.0
        for each, share in enumerate(tables.best_shares[node]):
            by_class = max(by_class, cache.class_probs[slot, each] * share)
        cache.score_keys[place], cache.scores[place] = key, np.log(as_itself + by_class)
    return cache.scores[place]
