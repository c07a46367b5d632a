"""The language model's tables for the search, laid out for order-preserving context pre-computing.

Words are numbered in the order of the lexical tree, so the words under a node are one range, its *span*.
The span of one token has that token's number. Those of several words, the *forks*, follow. A chain of
nodes with no branch has one span, so it shares one look-ahead.
"""

from typing import NamedTuple

import numpy as np

from daemon.asr.decoder.ngrams import COMPONENT_MASK, Ngrams, lay_out
from daemon.asr.decoder.perfect_hash import ABSENT
from daemon.asr.decoder.tree import Tree
from models.files import ModelError
from models.language.classes import CLASS_TOKENS
from models.language.lexicon import Lexicon
from models.language.mixture import Mixture
from models.language.trigram import MARKERS

CLASSES = len(CLASS_TOKENS)
TAIL = CLASSES + len(MARKERS)  # the tokens that sort after every word
STAND_INS = 3  # a component takes a word of a history for itself, its class, or the unknown word
HISTORY_SLOTS, SCORE_SLOTS = 1 << 10, 1 << 15

# The n-grams of one context, and a bit for each component that sees the history as that context.
RUN = np.dtype([("start", np.int32), ("stop", np.int32), ("readers", np.int32), ("is_pair", np.int32)])
SCORE = np.dtype([("key", np.int64), ("score", np.float64)])


class Cache(NamedTuple):
    """The look-ahead cache. All but the last two arrays are indexed by a history's slot."""

    histories: np.ndarray
    run_counts: np.ndarray
    runs: np.ndarray
    backoffs: np.ndarray  # by `is_pair` and component
    tail_probs: np.ndarray  # summed over the mixture
    scores: np.ndarray  # look-ahead scores, hashed by history and span
    scratch: np.ndarray

    def clear(self) -> None:
        for array in self:
            array.view(np.int8).fill(ABSENT)


class Tables(NamedTuple):
    weights: np.ndarray
    ngrams: Ngrams
    listers: np.ndarray  # by token: a bit for each component that lists it
    class_of: np.ndarray
    shares: np.ndarray
    span_of: np.ndarray  # by node
    forks: np.ndarray  # each one's first word, and the one after its last
    best_unigrams: np.ndarray  # by span and component; no history changes these two
    best_shares: np.ndarray  # by fork and class
    cache: Cache
    unknown_word: int
    first_history: int


def build_tables(mixture: Mixture, lexicon: Lexicon, tree: Tree) -> Tables:
    size, components, shares = len(lexicon.shares), len(mixture.components), lexicon.shares.astype(np.float32)
    if components > COMPONENT_MASK:
        raise ModelError(f"the language model mixes {components} trigrams; search takes {COMPONENT_MASK}")
    is_listed = np.array([lexicon.numbers_in(each) != ABSENT for each in mixture.components])
    unigrams = np.zeros((size, components), np.float32)
    unigrams.T[is_listed] = np.exp(np.concatenate([each.orders[0].log_probs for each in mixture.components]))
    span_of, forks = _spans(tree, size)
    return Tables(
        weights=mixture.weights,
        ngrams=lay_out(mixture, is_listed),
        listers=((1 << np.arange(components)) @ is_listed).astype(np.int32),
        class_of=lexicon.class_of.astype(np.int8),
        shares=shares,
        span_of=span_of,
        forks=forks,
        best_unigrams=np.concatenate([unigrams, _best_in(forks, unigrams)]),
        best_shares=_best_in(forks, (lexicon.class_of[:, None] == np.arange(CLASSES)) * shares[:, None]),
        cache=_empty_cache(components),
        unknown_word=size - len(MARKERS),
        first_history=(size - 2) * size + size - 1,  # one sentence's end and the next one's start
    )


def _empty_cache(components: int) -> Cache:
    cache = Cache(
        histories=np.empty(HISTORY_SLOTS, np.int64),
        run_counts=np.empty(HISTORY_SLOTS, np.int8),
        runs=np.empty((HISTORY_SLOTS, STAND_INS + STAND_INS**2), RUN),
        backoffs=np.empty((HISTORY_SLOTS, 2, components), np.float32),
        tail_probs=np.empty((HISTORY_SLOTS, TAIL), np.float32),
        scores=np.empty(SCORE_SLOTS, SCORE),
        scratch=np.empty((2, TAIL, components), np.float32),
    )
    cache.clear()
    return cache


def _spans(tree: Tree, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each node's span, and each fork's words."""
    span_of, ends = tree.first_word[:-1].copy(), tree.first_word[tree.skip]
    is_fork = ends - span_of > 1
    ranges, fork_of = np.unique((span_of.astype(np.int64) * size + ends)[is_fork], return_inverse=True)
    span_of[is_fork] = size + fork_of
    return span_of, np.stack(np.divmod(ranges, size), axis=1).astype(np.int32)


def _best_in(forks: np.ndarray, by_word: np.ndarray) -> np.ndarray:
    # reduceat also reduces from each fork's end to the next one's start.
    return np.maximum.reduceat(by_word, forks.ravel())[::2].copy()
