"""The nearest thing to our mixture that kenlm can hold: one backed-off word trigram."""

import numpy as np
from numba import njit

from daemon.asr.decoder.look_ahead import look_ahead
from daemon.asr.decoder.tables import CLASSES, Tables
from models.language.lexicon import ABSENT, Lexicon
from models.language.mixture import Mixture
from models.language.trigram import Order, Trigram

LEAST_LEFT = 1e-6  # rounding can make a history's listed words sum to 1


def merged(mixture: Mixture, lexicon: Lexicon, tables: Tables) -> Trigram:
    """Each n-gram of words that any component lists has the mixture's own probability. The rest back off."""
    words, size = len(lexicon.words), len(lexicon.shares)
    tokens = np.r_[:words, words + CLASSES : size]
    grams = [tokens[:, None], *(_listed(mixture, lexicon, length) for length in (2, 3))]
    orders = []
    for each in grams:
        # Nothing follows a sentence's end, so that stands for no history.
        padded = np.pad(each, ((0, 0), (3 - each.shape[1], 0)), constant_values=size - 2)
        probs = np.exp(_scores(tables, padded[:, :2] @ [size, 1], padded[:, 2].copy()))
        orders.append(Order.of(np.searchsorted(tokens, each), probs, np.ones(len(each))))
    model = Trigram(lexicon.words, tuple(orders))
    for longer in (1, 2):
        model.orders[longer - 1].backoffs[:] = _backoffs(model, longer)
    return model


def _listed(mixture: Mixture, lexicon: Lexicon, length: int) -> np.ndarray:
    words, shape = len(lexicon.words), (len(lexicon.shares),) * length
    grams = np.concatenate(
        [
            np.flatnonzero(lexicon.numbers_in(each) != ABSENT)[each.orders[length - 1].grams]
            for each in mixture.components
        ]
    )
    of_words = grams[((grams < words) | (grams >= words + CLASSES)).all(axis=1)]
    return np.stack(
        np.unravel_index(np.unique(np.ravel_multi_index(tuple(of_words.T), shape)), shape), axis=1
    )


def _backoffs(model: Trigram, longer: int) -> np.ndarray:
    """For each history of the order `longer`, what makes its probabilities sum to 1."""
    histories, order, size = model.orders[longer - 1].grams, model.orders[longer], len(model.orders[0].grams)
    backed_off = model.orders[0].log_probs[order.grams[:, -1]]
    if longer == 2:
        backed_off = model.log_probs(
            np.full(len(order.grams), size - 2), order.grams[:, 1], order.grams[:, 2]
        )
    digits = [size, 1][-longer:]
    history_of = np.searchsorted(histories @ digits, order.grams[:, :-1] @ digits)
    left, left_below = (
        np.maximum(LEAST_LEFT, 1 - np.bincount(history_of, np.exp(scores), len(histories)))
        for scores in (order.log_probs, backed_off)
    )
    return np.log(left / left_below)


@njit
def _scores(tables: Tables, histories: np.ndarray, words: np.ndarray) -> np.ndarray:
    scores = np.empty(len(words))
    for n in range(len(words)):
        scores[n] = look_ahead(tables, histories[n], words[n])
    return scores
