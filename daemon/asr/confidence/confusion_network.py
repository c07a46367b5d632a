"""Turns a lattice into a confusion network, in time linear in its arcs.

Each word of the best path has a *slot* (a confusion bin), which covers its time. A path gives a slot the
words whose middles lie in it, and those in the gap before it: one, several or none. So a slot's entries sum
to 1, and a rival can be "can not" for "cannot", or hold a "not" that the best path passed over.
"""

import heapq
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import exp, inf

import numpy as np

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.lattice import END, START, Arc
from daemon.text.word_kinds import is_hesitation

ACOUSTIC_SCALE, LANGUAGE_SCALE = 1.0, 1.0
MOST_OPEN = 12  # the most partial phrases that are kept at a lattice node
SLACK = 1  # frames after a word in which a rival may still begin
NO_WORD = ""

Slot = dict[str, float]  # the posterior of each phrase, likeliest first


def confusion_network(
    arcs: Sequence[Arc], path: Sequence[WordHypothesis], *, is_final: bool = True
) -> list[Slot]:
    """A slot for each word of `path`. Unless `is_final`, arcs after its last word are left out."""
    borders = [(a.last_frame + b.first_frame) / 2 for a, b in pairwise(path)]
    slots: list[Slot] = [defaultdict(float) for _ in path]
    # At each junction, the probability of passing it with each phrase that is still open in each slot.
    passing: dict[int, dict[tuple[int, str], float]] = defaultdict(lambda: defaultdict(float))
    passing[START][0, NO_WORD] = 1.0
    for arc, probability in _arc_probabilities(arcs):
        own_place = _place_of(arc, path, borders)
        for (open_place, phrase), share in _likeliest(passing[arc.source]):
            place = max(min(own_place, len(path) - 1), open_place)
            if not arc.text or is_hesitation(arc.text, phrase) or (own_place == len(path) and not is_final):
                passing[arc.target][open_place, phrase] += share * probability
            elif place == open_place:
                passing[arc.target][place, f"{phrase} {arc.text}".lstrip()] += share * probability
            else:
                slots[open_place][phrase] += share * probability
                passing[arc.target][place, arc.text] += share * probability
    for (place, phrase), share in passing[END].items():
        slots[place][phrase] += share
    for slot in slots:
        slot[NO_WORD] += max(0.0, 1 - sum(slot.values()))
    return [likeliest_first(slot) for slot in slots]


def likeliest_first(slot: Slot) -> Slot:
    return dict(sorted(slot.items(), key=lambda entry: -entry[1]))


def posterior(slot: Slot, word: str) -> float:
    return min(1.0, sum(probability for phrase, probability in slot.items() if word in phrase.split()))


def _place_of(arc: Arc, path: Sequence[WordHypothesis], borders: Sequence[float]) -> int:
    """The arc's slot. A best-path word with other timing stays in its own slot, not its neighbour's."""
    place = bisect(borders, (arc.first_frame + arc.last_frame) / 2)
    same = (n for n in (place, place + 1, place - 1) if 0 <= n < len(path) and path[n].text == arc.text)
    return next(same, place + (arc.first_frame > path[place].last_frame + SLACK))


def _arc_probabilities(arcs: Sequence[Arc]) -> Iterator[tuple[Arc, float]]:
    """Each arc, with the probability that a path through its source takes it."""
    backward: dict[int, float] = defaultdict(lambda: -inf, {END: 0.0})
    scores = []
    for arc in reversed(arcs):
        scores.append(ACOUSTIC_SCALE * arc.acoustic + LANGUAGE_SCALE * arc.language + backward[arc.target])
        backward[arc.source] = float(np.logaddexp(backward[arc.source], scores[-1]))
    for arc, score in zip(arcs, reversed(scores), strict=True):
        yield arc, exp(score - backward[arc.source])


def _likeliest(shares: dict[tuple[int, str], float]) -> list[tuple[tuple[int, str], float]]:
    """Prunes to the MOST_OPEN likeliest, rescaled so that no probability is lost."""
    if len(shares) <= MOST_OPEN:
        return list(shares.items())
    kept = heapq.nlargest(MOST_OPEN, shares.items(), key=lambda entry: entry[1])
    scale = sum(shares.values()) / (sum(share for _, share in kept) or 1)
    return [(key, share * scale) for key, share in kept]
