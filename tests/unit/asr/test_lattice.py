"""The lattice and the confusion network, against every path walked in full."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

from daemon.asr.confidence.confusion_network import NO_WORD, confusion_network, posterior
from daemon.asr.decoder.beam import BeamSettings
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.lattice import END, START, Arc
from daemon.asr.frontend.recent_frames import KEPT_FRAMES
from tests.support import kenlm_scorer, random_mixture
from tests.unit.asr.test_search import UNPRUNED, decoder_for, random_frames


def paths_of(arcs, source=START):
    if source == END:
        yield []
    for arc in arcs:
        if arc.source == source:
            yield from ([arc, *rest] for rest in paths_of(arcs, arc.target))


def score_of(path):
    return sum(arc.acoustic + arc.language for arc in path)


def searched(seed, frames, settings):
    rng = np.random.default_rng(seed)
    mixture, terms = random_mixture(rng, letters="ab", words=8)
    decoder = decoder_for(mixture, terms, settings=settings)
    decoder.decode_step(random_frames(rng, frames), settles=0)
    return decoder, decoder.hypotheses(final=True), mixture, terms


@pytest.mark.parametrize("seed", range(6))
def test_the_best_path_of_the_lattice_is_the_search_s_and_its_scores_are_apart(seed):
    decoder, best, mixture, terms = searched(seed, 5, UNPRUNED._replace(most_hypotheses=8))
    lexicon, paths = mixture.lexicon(terms), list(paths_of(decoder.lattice(since=0)))
    assert len(paths) > 8  # more than the last beam holds
    assert [arc.text for arc in max(paths, key=score_of) if arc.text] == [word.text for word in best]
    reference = kenlm_scorer(mixture, lexicon)
    for path in paths:
        words = [arc.text for arc in path if arc.text]
        strangers = sum(len(word) for word in words if word not in lexicon.words)
        language = UNPRUNED.language_weight * sum(reference(words)) + UNPRUNED.word_bonus * len(words)
        language += UNPRUNED.letter_score * strangers
        assert sum(arc.language for arc in path) == pytest.approx(language, abs=1e-3)


def place_of(arc, best):
    middle = arc.first_frame + arc.last_frame
    place = sum(a.last_frame + b.first_frame <= middle for a, b in pairwise(best))
    for n in place, place + 1, place - 1:
        if n in range(len(best)) and best[n].text == arc.text:
            return n
    return place + (arc.first_frame > best[place].last_frame + 1)


@pytest.mark.parametrize("seed", range(6))
def test_a_slot_holds_the_posteriors_of_all_paths(seed, monkeypatch):
    monkeypatch.setattr("daemon.asr.confidence.confusion_network.MOST_OPEN", 1000)
    decoder, best, *_ = searched(seed, 6, BeamSettings(most_hypotheses=8))
    arcs = decoder.lattice(since=0)
    paths, expected = list(paths_of(arcs)), [defaultdict(float) for _ in best]
    weights = np.exp([score_of(path) for path in paths])
    for path, weight in zip(paths, weights / weights.sum(), strict=True):
        phrases, place = [[] for _ in best], 0
        for arc in (arc for arc in path if arc.text):
            place = max(place, min(place_of(arc, best), len(best) - 1))
            phrases[place].append(arc.text)
        for slot, phrase in zip(expected, phrases, strict=True):
            slot[" ".join(phrase)] += weight
    for slot, wanted in zip(confusion_network(arcs, best), expected, strict=True):
        assert slot == pytest.approx({NO_WORD: 0, **wanted}, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("since", [0, 3 * KEPT_FRAMES - 20])
def test_each_slot_sums_to_one_late_in_a_long_record(seed, since):
    decoder, best, *_ = searched(seed, 3 * KEPT_FRAMES, BeamSettings())
    slots = confusion_network(decoder.lattice(since), best)
    assert [sum(slot.values()) for slot in slots] == pytest.approx([1] * len(best))
    assert posterior(slots[-1], best[-1].text) > 0


def test_a_word_that_the_best_path_passed_over_is_in_a_rival():
    arcs = [
        Arc(START, 1, "do", 0, 0, np.log(0.7), 0),
        Arc(START, 0, "do", 0, 0, np.log(0.3), 0),
        Arc(0, 1, "not", 2, 2, 0, 0),
        Arc(1, END, "take", 6, 6, 0, 0),
    ]
    slots = confusion_network(arcs, [WordHypothesis("do", 0, 0, 1), WordHypothesis("take", 6, 6, 1)])
    assert slots == [{"do": 1, NO_WORD: 0}, pytest.approx({"take": 0.7, "not take": 0.3, NO_WORD: 0})]


def test_the_same_words_timed_otherwise_are_no_rivals():
    arcs = [
        Arc(START, 0, "take", 0, 0, np.log(0.4), 0),
        Arc(START, 1, "take", 0, 0, np.log(0.6), 0),
        Arc(0, END, "point", 1, 1, 0, 0),
        Arc(1, END, "point", 6, 6, 0, 0),
    ]
    slots = confusion_network(arcs, [WordHypothesis("take", 0, 0, 1), WordHypothesis("point", 6, 6, 1)])
    assert [next(iter(slot.items())) for slot in slots] == [("take", 1), ("point", 1)]


@pytest.mark.parametrize(("is_final", "chance"), [(True, 0.7), (False, 1)])
def test_a_word_after_the_path_counts_against_its_last_only_when_no_more_can_come(is_final, chance):
    arcs = [
        Arc(START, 0, "twenty", 0, 1, np.log(0.3), 0),
        Arc(START, END, "twenty", 0, 1, np.log(0.7), 0),
        Arc(0, END, "five", 6, 6, 0, 0),
    ]
    [slot] = confusion_network(arcs, [WordHypothesis("twenty", 0, 1, 1)], is_final=is_final)
    assert slot["twenty"] == pytest.approx(chance)
