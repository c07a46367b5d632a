"""What OPCP is measured against: look-ahead by a hash probe a word, and the size of kenlm's hash tables."""

from typing import NamedTuple

import numpy as np

from daemon.asr.decoder.kernels import inlined_afresh
from daemon.asr.decoder.look_ahead import best_by_class, look_ahead, prepared, words_of
from daemon.asr.decoder.ngrams import COMPONENT_BITS
from daemon.asr.decoder.perfect_hash import ABSENT, PerfectHash, build_hash, find_slot, scatter
from daemon.asr.decoder.tables import SCORE_SLOTS, TAIL, Tables
from models.language.trigram import Trigram

KENLM_BUCKETS = 1.5  # for each entry, by default
KENLM_ENTRIES = (12, 16, 12)  # bytes: a word's hash and number; a bigram; a trigram
KENLM_UNIGRAM = 8


class Hashed(NamedTuple):
    """Every n-gram, by where its context starts in the tables, its last word and its component."""

    slots: PerfectHash
    probs: np.ndarray


def hashed(tables: Tables) -> Hashed:
    ngrams = tables.ngrams
    starts = np.repeat(ngrams.starts[:-1].astype(np.int64), np.diff(ngrams.starts))
    keys = (starts << 32) + ngrams.grams["code"]
    slots = build_hash(keys)
    return Hashed(slots, ngrams.grams["prob"][np.searchsorted(keys, slots.keys)])


@inlined_afresh
def probed_look_ahead(tables: Tables, ngrams: Hashed, history: int, span: int) -> float:
    """Look-ahead by hash probes, with OPCP's caches and its short cut for classes and unknown words."""
    if len(tables.shares) - TAIL <= span < len(tables.shares):
        return look_ahead(tables, history, span)
    key = history * len(tables.best_unigrams) + span
    cached = tables.cache.scores[scatter(key, 0, SCORE_SLOTS)]
    if cached["key"] != key:
        slot, total = prepared(tables, history), 0.0
        for component in range(len(tables.weights)):
            total += tables.weights[component] * _best_probed(tables, ngrams, slot, component, span)
        cached["key"], cached["score"] = key, min(0.0, np.log(total + best_by_class(tables, slot, span)))
    return cached["score"]


@inlined_afresh
def _best_probed(tables: Tables, ngrams: Hashed, slot: int, component: int, span: int) -> np.float32:
    """For each word that the component lists: a probe for its trigram, and failing that for its bigram."""
    single, pair = _context(tables, slot, component, 0), _context(tables, slot, component, 1)
    backoffs, (first, end), best = tables.cache.backoffs[slot], words_of(tables, span), np.float32(0)
    for word in range(first, end):
        unigram, code = tables.best_unigrams[word, component], (word << COMPONENT_BITS) + component
        if unigram > 0:
            prob = _probe(ngrams, pair, code)
            if prob == 0:
                bigram = _probe(ngrams, single, code)
                prob = (bigram if bigram > 0 else unigram * backoffs[0, component]) * backoffs[1, component]
            best = max(best, prob)
    return best


@inlined_afresh
def _context(tables: Tables, slot: int, component: int, is_pair: int) -> int:
    for n in range(tables.cache.run_counts[slot]):
        run = tables.cache.runs[slot, n]
        if run["is_pair"] == is_pair and run["readers"] >> component & 1 and run["start"] < run["stop"]:
            return run["start"]
    return ABSENT


@inlined_afresh
def _probe(ngrams: Hashed, context: int, code: int) -> np.float32:
    found = ABSENT if context == ABSENT else find_slot(ngrams.slots, (context << 32) + code)
    return np.float32(0) if found == ABSENT else ngrams.probs[found]


def kenlm_probing_bytes(model: Trigram) -> int:
    counts = [len(order.grams) for order in model.orders]
    return int(KENLM_BUCKETS * np.dot(counts, KENLM_ENTRIES)) + KENLM_UNIGRAM * counts[0]


def bytes_of(tables: object) -> int:
    return sum(map(bytes_of, tables)) if isinstance(tables, tuple) else getattr(tables, "nbytes", 0)
