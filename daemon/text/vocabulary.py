"""The shipped model's words. Only its unigrams are read, so the room's small process can ask."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from daemon.text.negations import NEGATIONS
from daemon.text.numbers import NUMBERS
from models.arrays import stored_arrays
from models.clinic.entries import is_listed_medicine
from models.language.classes import shipped_terms
from models.language.mixture import FORMAT, SHIPPED_MIXTURE

ORDINARY = 2e-6  # a word at least this likely is everyday English, which needs no teaching


@cache
def known_words() -> frozenset[str]:
    """The words that recognition can write without the clinic adding them."""
    return frozenset(word for word, _ in _weighted_unigrams()).union(shipped_terms(), NUMBERS, NEGATIONS)


@cache
def ordinary_words() -> frozenset[str]:
    totals: dict[str, float] = {}
    for word, probability in _weighted_unigrams():
        totals[word] = totals.get(word, 0.0) + probability
    common = (word for word, total in totals.items() if total >= ORDINARY)
    return frozenset(word for word in common if not is_listed_medicine(word)) | NUMBERS | NEGATIONS


def _weighted_unigrams() -> Iterator[tuple[str, float]]:
    with stored_arrays(SHIPPED_MIXTURE, "language model", [FORMAT]) as stored:
        for n, weight in enumerate(stored["weights"]):
            words = stored[f"{n}_words"].tobytes().decode().split()
            yield from zip(words, (weight * np.exp(stored[f"{n}_log_probs_1"])).tolist(), strict=False)
