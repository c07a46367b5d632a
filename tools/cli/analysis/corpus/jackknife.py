"""The perplexity of each chunk of a text, under a model of the rest (Gur, 4.4).

A model for every chunk would take quadratic time. So chunks are dealt into ten folds, and each is scored
without its fold. With ten chunks or fewer, that is leave-one-out exactly.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from models.language.kenlm_model import as_kenlm
from models.language.trigram import END, START, Order, Trigram
from tools.cli.analysis.corpus.ngrams import codes_in, codes_of, find, token_count, trigram_of
from tools.cli.analysis.corpus.texts import Body

FOLDS = 10


def chunk_perplexities(
    body: Body, vocabulary: Mapping[str, float], on_fold: Callable[[], None]
) -> list[float]:
    """Each chunk's perplexity over its words and sentence ends, in the order of the text."""
    chunks = body.chunks()
    perplexities = [0.0] * len(chunks)
    for fold in range(FOLDS):
        if held_out := chunks[fold::FOLDS]:
            rest = np.concatenate([chunk for n, chunk in enumerate(chunks) if n % FOLDS != fold])
            perplexities[fold::FOLDS] = _perplexities(trigram_of(rest, vocabulary), held_out)
        on_fold()
    return perplexities


def _perplexities(model: Trigram, chunks: list[np.ndarray]) -> list[float]:
    scorer = as_kenlm(_needed_for(np.concatenate(chunks), model))
    spelt = np.array([*model.words, "", END, START], object)
    perplexities = []
    for chunk in chunks:
        sentences = " ".join(spelt[chunk]).split(START)[1:]
        log10 = sum(scorer.score(sentence, eos=False) for sentence in sentences)
        perplexities.append(10 ** (-log10 / (len(chunk) - len(sentences))))
    return perplexities


def _needed_for(text: np.ndarray, model: Trigram) -> Trigram:
    """Only the n-grams that scoring `text` can meet: the scores are the same, and the ARPA is far shorter."""
    base, orders = token_count(model), [model.orders[0]]
    for length, order in enumerate(model.orders[1:], 2):
        wanted, _ = np.unique(codes_in(text, length, base), return_counts=True)  # counts force a faster sort
        _, rows = find(codes_of(order, base), wanted)
        orders.append(Order(order.grams[rows], order.log_probs[rows], order.backoffs[rows]))
    return replace(model, orders=tuple(orders))
