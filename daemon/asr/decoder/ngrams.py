"""All the components' bigrams and trigrams, in the order of the lexical tree (Zhao, 3.4).

A *context* is one token or two. Its n-grams lie side by side, sorted by their last word, which is all that
they store. The components share each list, since fetching from memory is most of what a look-up costs.
No n-gram predicts the start marker, the last token, so its place holds the context's back-off weight.
"""

from typing import NamedTuple

import numpy as np

from daemon.asr.decoder.kernels import inlined
from daemon.asr.decoder.perfect_hash import PerfectHash, build_hash
from models.language.mixture import Mixture

COMPONENT_BITS = 5
COMPONENT_MASK = (1 << COMPONENT_BITS) - 1
NGRAM = np.dtype([("code", np.int32), ("prob", np.float32)])  # the last word, then the component's bits
STRIDE = 16


class Ngrams(NamedTuple):
    """The n-gram tables. They hold probabilities, not logarithms, since a mixture adds them."""

    pairs: PerfectHash  # the context of a token is its number; that of a pair follows them, by its slot
    starts: np.ndarray  # context c's n-grams are grams[starts[c]:starts[c + 1]]
    grams: np.ndarray
    signposts: np.ndarray  # the code of every STRIDE-th, few enough to stay in the processor's cache


def lay_out(mixture: Mixture, is_listed: np.ndarray) -> Ngrams:
    """Builds the n-gram tables. `is_listed` is indexed by component and token."""
    size = is_listed.shape[1]
    parts = [
        part for n in range(len(is_listed)) for part in _entries(mixture, n, np.flatnonzero(is_listed[n]))
    ]
    contexts, codes, log_probs = map(np.concatenate, zip(*parts, strict=True))
    del parts
    is_pair = contexts >= size
    keys, key_of = np.unique(contexts[is_pair] - size, return_inverse=True)
    pairs = build_hash(keys)
    contexts[is_pair] = size + np.argsort(pairs.keys)[key_of]
    in_order = np.argsort(contexts * (size << COMPONENT_BITS) + codes)
    grams = np.empty(len(codes), NGRAM)
    grams["code"], grams["prob"] = codes[in_order], np.exp(log_probs[in_order])
    starts = np.append(0, np.cumsum(np.bincount(contexts, minlength=size + len(keys)))).astype(np.int32)
    return Ngrams(pairs, starts, grams, grams["code"][::STRIDE].copy())


def _entries(mixture: Mixture, component: int, token_of: np.ndarray) -> list[tuple[np.ndarray, ...]]:
    """Contexts, codes and logarithms. A pair's context is for now its key, after all the tokens."""
    size, orders = token_of[-1] + 1, mixture.components[component].orders
    singles, pairs, triples = (token_of[order.grams] for order in orders)
    code_of = (np.arange(size, dtype=np.int32) << COMPONENT_BITS) + component
    histories, contexts = size + pairs @ [size, 1], size + triples[:, :2] @ [size, 1]
    is_context = np.isin(histories, contexts)
    return [
        (singles[:, 0], np.full(len(singles), code_of[-1]), orders[0].backoffs),
        (pairs[:, 0], code_of[pairs[:, 1]], orders[1].log_probs),
        (histories[is_context], np.full(is_context.sum(), code_of[-1]), orders[1].backoffs[is_context]),
        (contexts, code_of[triples[:, 2]], orders[2].log_probs),
    ]


@inlined
def seek(ngrams: Ngrams, start: int, stop: int, word: int) -> int:
    """The first of grams[start:stop] that predicts `word` or a later one, or else `stop`."""
    code, post = word << COMPONENT_BITS, start // STRIDE
    left = (stop - 1) // STRIDE - post + 1
    while left > 1:  # a binary search with no branch to mispredict
        half = left >> 1
        post += half * (ngrams.signposts[post + half] < code)
        left -= half
    at = max(start, post * STRIDE)
    while at < stop and ngrams.grams[at]["code"] < code:
        at += 1
    return at
