"""The benchmark's baselines for search, which must be fair to mean anything."""

from itertools import product

import numpy as np
import pytest

from daemon.asr.decoder.beam import BeamSettings
from daemon.asr.decoder.look_ahead import look_ahead
from daemon.asr.decoder.search import build_graph
from models.language.kenlm_model import as_kenlm
from models.language.kneser_ney import estimate
from tests.support import frames_of, kenlm_scorer, random_mixture
from tools.lab.benchmark.search_merging import merged
from tools.lab.benchmark.search_probing import hashed, probed_look_ahead


def modelled(seed):
    mixture, terms = random_mixture(np.random.default_rng(seed))
    lexicon = mixture.lexicon(terms)
    return mixture, lexicon, build_graph(mixture, lexicon, ["▁a"], BeamSettings()).tables


@pytest.mark.parametrize("seed", range(3))
def test_hash_probes_give_the_very_scores_of_opcp(seed):
    *_, tables = modelled(seed)
    requests = list(product(range(0, len(tables.shares) ** 2, 5), range(len(tables.best_unigrams))))
    expected, ngrams = [look_ahead(tables, *each) for each in requests], hashed(tables)
    tables.cache.clear()
    assert [probed_look_ahead(tables, ngrams, *each) for each in requests] == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_merged_trigram_has_the_mixtures_scores_where_it_lists_one_and_sums_to_one(seed):
    mixture, lexicon, tables = modelled(seed)
    trigram, reference, first = (
        merged(mixture, lexicon, tables),
        kenlm_scorer(mixture, lexicon),
        mixture.components[0],
    )
    in_kenlm = as_kenlm(trigram)
    listed = [
        [first.words[n] for n in gram] for gram in first.orders[2].grams if max(gram) < len(first.words)
    ]
    assert len(listed) > 10
    for words in listed:
        *_, (score, length, _) = in_kenlm.full_scores(" ".join(words), eos=False)
        assert (score * np.log(10), length) == pytest.approx((reference(words)[-1], 3), abs=1e-4)
    tokens = np.arange(len(trigram.words) + 2)
    for before_last, last in trigram.orders[2].grams[:, :2]:
        scores = trigram.log_probs(np.full_like(tokens, before_last), np.full_like(tokens, last), tokens)
        assert np.exp(scores).sum() == pytest.approx(1, abs=1e-4)


def test_flashlight_reads_our_pieces_and_heeds_the_trigram(tmp_path):
    pytest.importorskip("flashlight.lib.text.decoder.kenlm")
    from tools.lab.benchmark.search_flashlight import MOST_ACCURATE, Flashlight

    pieces = ["▁t", "▁to", "wo", "▁two", "▁", "t", "w", "o"]
    peer = Flashlight(
        estimate([["tot", "two"], ["to"]] * 5, dict.fromkeys(["to", "tot", "two"], 1)), pieces, tmp_path
    )
    peer.set(MOST_ACCURATE)
    assert peer.decode(frames_of(pieces, "▁to", "t", "", {"▁to": 0.6, "▁two": 0.4})) == ["tot", "two"]
