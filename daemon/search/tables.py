"""A mixture's n-grams, laid out for order-preserving context pre-computing (Zhao, 3.4).

Words are numbered in the order of the lexical tree, so the words under a node are one range. The
n-grams of each *context* lie side by side in that same order, storing only their last word.

A context is a history as one component sees it. That of a single token is component * size + token.
Those of the pairs that have trigrams follow, in the order of their hash slots.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from daemon.search.perfect_hash import ABSENT, PerfectHash, build_hash
from daemon.search.tree import Tree
from models.language.classes import CLASS_TOKENS
from models.language.lexicon import Lexicon
from models.language.mixture import Mixture
from models.language.trigram import MARKERS

HISTORY_SLOTS, SCORE_SLOTS = 1 << 12, 1 << 16


class Ngrams(NamedTuple):
    """Probabilities, not logarithms, since a mixture adds them."""

    stand_ins: np.ndarray  # by component and word: the context of that word alone
    pairs: PerfectHash
    starts: np.ndarray  # context c's n-grams are starts[c]:starts[c + 1] of the next two
    words: np.ndarray
    probs: np.ndarray
    backoffs: np.ndarray  # of each context


class Cache(NamedTuple):
    histories: np.ndarray
    contexts: np.ndarray  # by slot and component: of the last word, and of the last two or ABSENT
    class_probs: np.ndarray  # by slot and class, summed over the mixture
    score_keys: np.ndarray  # a history with a node or a word
    scores: np.ndarray

    def clear(self) -> None:
        for array in self:
            array.fill(ABSENT)


class Tables(NamedTuple):
    weights: np.ndarray
    ngrams: Ngrams
    unigrams: np.ndarray  # by token and component
    class_of: np.ndarray
    shares: np.ndarray
    best_unigrams: np.ndarray  # by node and component; no history changes these two
    best_shares: np.ndarray  # by node and class
    cache: Cache
    unknown_word: int
    first_history: int


def build_tables(mixture: Mixture, lexicon: Lexicon, tree: Tree) -> Tables:
    size, components, classes = len(lexicon.shares), len(mixture.components), len(CLASS_TOKENS)
    is_listed = np.array([lexicon.numbers_in(each) != ABSENT for each in mixture.components])
    unigrams = np.zeros((size, components), np.float32)
    unigrams.T[is_listed] = np.exp(np.concatenate([each.orders[0].log_probs for each in mixture.components]))
    shares_by_class = (lexicon.class_of[:, None] == np.arange(classes)) * lexicon.shares[:, None]
    return Tables(
        weights=mixture.weights,
        ngrams=_lay_out(mixture, lexicon, is_listed),
        unigrams=unigrams,
        class_of=lexicon.class_of,
        shares=lexicon.shares,
        best_unigrams=_best_under_nodes(unigrams, tree),
        best_shares=_best_under_nodes(shares_by_class.astype(np.float32), tree),
        cache=Cache(
            histories=np.full(HISTORY_SLOTS, ABSENT),
            contexts=np.zeros((HISTORY_SLOTS, components, 2), np.int64),
            class_probs=np.zeros((HISTORY_SLOTS, classes)),
            score_keys=np.full(SCORE_SLOTS, ABSENT),
            scores=np.zeros(SCORE_SLOTS),
        ),
        unknown_word=size - len(MARKERS),
        first_history=(size - 2) * size + size - 1,  # one sentence's end and the next one's start
    )


def _lay_out(mixture: Mixture, lexicon: Lexicon, is_listed: np.ndarray) -> Ngrams:
    components, size = is_listed.shape

    def gathered(order: int, field: str) -> np.ndarray:
        return np.exp(np.concatenate([getattr(each.orders[order], field) for each in mixture.components]))

    def renumbered(order: int) -> np.ndarray:
        """The first column becomes a context. Both numberings are sorted, so the rows stay sorted."""
        parts = [
            np.flatnonzero(is_listed[n])[each.orders[order].grams]
            for n, each in enumerate(mixture.components)
        ]
        for n, grams in enumerate(parts):
            grams[:, 0] += n * size
        return np.concatenate(parts)

    bigrams, trigrams = renumbered(1), renumbered(2)
    histories, history_of_trigram = np.unique(trigrams[:, :2] @ [size, 1], return_inverse=True)
    pairs = build_hash(histories)
    contexts = np.concatenate([bigrams[:, 0], is_listed.size + np.argsort(pairs.keys)[history_of_trigram]])
    by_context = np.argsort(contexts, kind="stable")
    backoffs = np.ones(is_listed.size + len(histories), np.float32)
    backoffs[np.flatnonzero(is_listed)] = gathered(0, "backoffs")
    backoffs[is_listed.size :] = gathered(1, "backoffs")[np.searchsorted(bigrams @ [size, 1], pairs.keys)]
    return Ngrams(
        stand_ins=np.array([n * size + lexicon.stand_ins(is_listed[n]) for n in range(components)], np.int32),
        pairs=pairs,
        starts=np.append(0, np.cumsum(np.bincount(contexts, minlength=len(backoffs)))).astype(np.int32),
        words=np.concatenate([bigrams[:, 1], trigrams[:, 2]]).astype(np.int32)[by_context],
        probs=np.concatenate([gathered(1, "log_probs"), gathered(2, "log_probs")])[by_context],
        backoffs=backoffs,
    )


@njit(cache=True)
def _best_under_nodes(by_word: np.ndarray, tree: Tree) -> np.ndarray:
    best = np.zeros((len(tree.skip), by_word.shape[1]), np.float32)
    for node in range(len(best)):
        for word in range(tree.first_word[node], tree.first_word[tree.skip[node]]):
            for column in range(by_word.shape[1]):
                best[node, column] = max(best[node, column], by_word[word, column])
    return best
