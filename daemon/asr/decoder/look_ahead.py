"""Language model scores and look-ahead: kernels for the search, and `LanguageScorer` for other callers.

A *history* is the last two words, as one number. For a new one, a hash probe finds each context that
some component takes it for: most often there is just one. After that, its scores are read in sequence.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from daemon.asr.decoder.kernels import inlined, kernel
from daemon.asr.decoder.ngrams import COMPONENT_BITS, COMPONENT_MASK, seek
from daemon.asr.decoder.perfect_hash import ABSENT, find_slot, scatter
from daemon.asr.decoder.tables import CLASSES, HISTORY_SLOTS, SCORE_SLOTS, TAIL, Tables
from models.language.lexicon import Lexicon

StandIn = tuple[int, int | np.int64]  # a token, and a bit for each component that reads it in a word's place


@inlined
def next_history(tables: Tables, history: int, word: int) -> int:
    size = len(tables.shares)
    return history % size * size + word


@inlined
def look_ahead(tables: Tables, history: int, span: int) -> float:
    """A bound on log P(word | history) for the words of a span. For a span of one token, it is exact."""
    key = history * len(tables.best_unigrams) + span
    cached = tables.cache.scores[scatter(key, 0, SCORE_SLOTS)]
    if cached["key"] != key:
        cached["key"], cached["score"] = key, _best_score(tables, history, span)
    return cached["score"]


@kernel
def _best_score(tables: Tables, history: int, span: int) -> float:
    slot, in_tail = prepared(tables, history), span - (len(tables.shares) - TAIL)
    if 0 <= in_tail < TAIL:
        return np.log(tables.cache.tail_probs[slot, in_tail])
    return min(0.0, np.log(_best_as_itself(tables, slot, span) + best_by_class(tables, slot, span)))


@inlined
def _best_as_itself(tables: Tables, slot: int, span: int) -> float:
    """The weighted sum of each component's best probability for the words of a span."""
    cache, grams, (first, end) = tables.cache, tables.ngrams.grams, words_of(tables, span)
    best_listed = cache.scratch
    for component in range(len(tables.weights)):
        best_listed[0, 0, component] = best_listed[1, 0, component] = 0
    for n in range(cache.run_counts[slot]):
        run = cache.runs[slot, n]
        at = seek(tables.ngrams, run["start"], run["stop"], first)
        while at < run["stop"] and grams[at]["code"] >> COMPONENT_BITS < end:
            component = grams[at]["code"] & COMPONENT_MASK
            prob = grams[at]["prob"] * np.float32(run["readers"] >> component & 1)
            best_listed[run["is_pair"], 0, component] = max(best_listed[run["is_pair"], 0, component], prob)
            at += 1
    return _mixed(tables, slot, span, 0)


@inlined
def _mixed(tables: Tables, slot: int, span: int, row: int) -> float:
    """Mixes the components' maxima. They are exact: no listed n-gram is below its backed-off score."""
    backoffs, best_listed, total = tables.cache.backoffs, tables.cache.scratch, 0.0
    for component in range(len(tables.weights)):
        best = tables.best_unigrams[span, component]
        for is_pair in range(2):
            best = max(best * backoffs[slot, is_pair, component], best_listed[is_pair, row, component])
        total += tables.weights[component] * best
    return total


@inlined
def best_by_class(tables: Tables, slot: int, span: int) -> float:
    """The best probability that a word of the span gets through its class, such as medicines."""
    class_probs, fork = tables.cache.tail_probs, span - len(tables.shares)
    if fork < 0:
        return class_probs[slot, tables.class_of[span]] * tables.shares[span]
    best = 0.0
    for each in range(CLASSES):
        best = max(best, class_probs[slot, each] * tables.best_shares[fork, each])
    return best


@inlined
def words_of(tables: Tables, span: int) -> tuple[int, int]:
    """The span's range of word numbers, as start and stop."""
    fork = span - len(tables.shares)
    return (span, span + 1) if fork < 0 else (tables.forks[fork, 0], tables.forks[fork, 1])


@inlined
def prepared(tables: Tables, history: int) -> int:
    """The slot of the cache that holds a history's runs, back-offs, and probabilities of the tail."""
    slot = scatter(history, 0, HISTORY_SLOTS)
    if tables.cache.histories[slot] != history:
        tables.cache.histories[slot] = history
        _find_runs(tables, history, slot)
        _read_tails(tables, slot)
    return slot


@inlined
def _stand_ins(tables: Tables, word: int) -> tuple[StandIn, StandIn, StandIn]:
    listers, unknown = tables.listers, tables.unknown_word
    class_token = unknown - CLASSES + tables.class_of[word]
    as_itself = np.int64(listers[word])
    by_class = listers[class_token] & ~as_itself if tables.shares[word] else 0
    return (word, as_itself), (class_token, by_class), (unknown, listers[unknown] & ~(as_itself | by_class))


@inlined
def _find_runs(tables: Tables, history: int, slot: int) -> None:
    size = len(tables.shares)
    tables.cache.run_counts[slot] = 0
    for last, readers in _stand_ins(tables, history % size):
        if readers:
            _add_run(tables, slot, last, readers)
            for before_last, its_readers in _stand_ins(tables, history // size):
                if readers & its_readers:
                    pair = find_slot(tables.ngrams.pairs, before_last * size + last)
                    if pair != ABSENT:
                        _add_run(tables, slot, size + pair, readers & its_readers)


@inlined
def _add_run(tables: Tables, slot: int, context: int, readers: int | np.int64) -> None:
    run = tables.cache.runs[slot, tables.cache.run_counts[slot]]
    run["start"], run["stop"] = tables.ngrams.starts[context], tables.ngrams.starts[context + 1]
    run["readers"], run["is_pair"] = readers, context >= len(tables.shares)
    tables.cache.run_counts[slot] += 1


@inlined
def _read_tails(tables: Tables, slot: int) -> None:
    """Each run ends with its classes, the unknown word and its back-offs, which most look-ups need."""
    cache, grams, first = tables.cache, tables.ngrams.grams, len(tables.shares) - TAIL
    listed = cache.scratch
    listed.fill(0)
    for component in range(len(tables.weights)):
        listed[0, -1, component] = listed[1, -1, component] = 1
    for n in range(cache.run_counts[slot]):
        run = cache.runs[slot, n]
        while run["stop"] > run["start"] and grams[run["stop"] - 1]["code"] >> COMPONENT_BITS >= first:
            run["stop"] -= 1
            gram = grams[run["stop"]]
            token, component = gram["code"] >> COMPONENT_BITS, gram["code"] & COMPONENT_MASK
            if run["readers"] >> component & 1:
                listed[run["is_pair"], token - first, component] = gram["prob"]
    for component in range(len(tables.weights)):
        for is_pair in range(2):
            cache.backoffs[slot, is_pair, component] = listed[is_pair, -1, component]
    for row in range(TAIL - 1):
        cache.tail_probs[slot, row] = _mixed(tables, slot, first + row, row)
    cache.tail_probs[slot, -1] = 0


class LanguageScorer:
    """Scores words that are given as strings."""

    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        self._tables, self._words = tables, lexicon.words
        self._number = {token: n for n, token in enumerate(lexicon.tokens)}

    def knows(self, word: str) -> bool:
        return word in self._number

    def commonest(self, count: int) -> list[str]:
        unigrams = self._tables.best_unigrams[: len(self._words)] @ self._tables.weights
        return [self._words[n] for n in np.argsort(-unigrams, kind="stable")[:count]]

    def score(self, words: Sequence[str], after: Sequence[str]) -> float:
        """log P(words | after), where `after` starts a segment if it is shorter than two words."""
        tables, after = self._tables, after[-2:]
        numbers = [self._number.get(word, tables.unknown_word) for word in (*after, *words)]
        return _score(tables, np.array(numbers, np.int64), len(after))


@njit(cache=True)
def _score(tables: Tables, words: np.ndarray, given: int) -> float:
    history, total = tables.first_history, 0.0
    for n, word in enumerate(words):
        if n >= given:
            total += look_ahead(tables, history, word)
        history = next_history(tables, history, word)
    return total
