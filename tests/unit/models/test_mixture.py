import re
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pocketsphinx
import pytest

from models.files import ModelError
from models.language.building import Builder, MixtureKind, Trial
from models.language.classes import WordClass, read_list, shipped_terms
from models.language.mixture import SHIPPED_MIXTURE, Mixture
from models.language.sources import read_sources
from models.language.sphinx import NATURAL, read_sphinx
from models.language.weights import by_em, by_forward_selection, perplexity
from tests.support import needs_shared, random_mixture
from tools.lab.measure.yardstick import SHARED
from tools.lab.train.language import with_instructions
from tools.lab.train.material import turns_in


def after(history, words, mixture, lexicon):
    """The probability of each word after a history."""
    probabilities = mixture.probabilities([[*history, word] for word in words], lexicon)
    return probabilities.reshape(len(words), -1)[:, len(history)]


def total_after(history, mixture, lexicon):
    ends = mixture.probabilities([history], lexicon)[-1]
    return after(history, [*lexicon.words, "stranger0"], mixture, lexicon).sum() + ends


@pytest.mark.parametrize("seed", range(3))
def test_a_mixtures_words_sum_to_one_after_any_history(seed):
    mixture, terms = random_mixture(np.random.default_rng(seed))
    lexicon = mixture.lexicon(terms)
    for history in [(), *product(lexicon.words[::3], [*lexicon.words[::2], "stranger"])]:
        assert total_after(history, mixture, lexicon) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("history", ["", "of the", "take aspirin"])
def test_so_do_the_shipped_ones(knowledge, history):
    lexicon = knowledge.mixture.lexicon(knowledge.terms)
    assert total_after(history.split(), knowledge.mixture, lexicon) == pytest.approx(1, abs=1e-3)


def test_a_drug_that_the_text_never_mentions_is_about_as_likely_as_one_that_it_does(knowledge):
    mixture, drugs = knowledge.mixture, [word.lower() for word in read_list(WordClass.MEDICINE)]
    probabilities = after(["milligrams", "of"], drugs, mixture, mixture.lexicon(knowledge.terms))
    is_mentioned = np.array([drug in mixture.member_counts for drug in drugs])
    assert len(drugs) > 2 * is_mentioned.sum() > 400
    assert probabilities[~is_mentioned].min() > np.median(probabilities[is_mentioned]) / 5


def test_each_listed_word_is_one_word_in_one_list():
    words = [word for name in (*WordClass, "proper") for word in read_list(name)]
    assert all(re.fullmatch(r"[A-Za-z]+('[A-Za-z]+)?", word) for word in words)
    assert max(Counter(map(str.lower, words)).values()) == 1
    assert len(read_list(WordClass.MEDICINE)) >= 1000


@pytest.mark.parametrize("weigh", [by_em, by_forward_selection])
def test_weights_are_found_again_from_words_drawn_by_them(weigh):
    rng, weights = np.random.default_rng(0), np.array([0.1, 0.6, 0.0, 0.3])
    components = rng.dirichlet(np.full(200, 0.2), len(weights))
    probabilities = components[:, rng.choice(200, 20_000, p=weights @ components)]
    found = weigh(probabilities)
    np.testing.assert_allclose(found, weights, atol=0.03)
    assert perplexity(found @ probabilities) < min(map(perplexity, probabilities))


def test_pocketsphinxs_trigram_is_read_as_it_reads_it():
    path = pocketsphinx.get_model_path("en-us/en-us.lm.bin")
    words, orders = read_sphinx(Path(path))
    theirs = pocketsphinx.NGramModel(pocketsphinx.Config(), pocketsphinx.LogMath(), path)
    for order in orders:
        for n in np.random.default_rng(0).integers(len(order.grams), size=100):
            score = theirs.prob([words[word] for word in order.grams[n][::-1]])
            assert score * NATURAL == pytest.approx(order.log_probs[n], abs=1e-3)


def test_a_model_comes_back_from_its_file(tmp_path):
    mixture, _ = random_mixture(np.random.default_rng(0))
    mixture.save(tmp_path / "model")
    loaded = Mixture.load(tmp_path / "model")
    assert [list(each.arpa()) for each in loaded.components] == [
        list(each.arpa()) for each in mixture.components
    ]
    assert (list(loaded.weights), loaded.member_counts) == (list(mixture.weights), mixture.member_counts)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_cut_or_newer_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(SHIPPED_MIXTURE.read_bytes()[:100_000])
    np.savez(tmp_path / "newer.npz", format=99)
    with pytest.raises(ModelError, match="not a whole"):
        Mixture.load(tmp_path / "cut")
    with pytest.raises(ModelError, match="format 99"):
        Mixture.load(tmp_path / "newer.npz")


@needs_shared
def test_the_shipped_components_are_what_the_shared_text_and_the_lists_give(knowledge):
    shipped, builder = knowledge.mixture, Builder(read_sources(SHARED / "corpus/text"), shipped_terms())
    weights = shipped.weights[:-1] / shipped.weights[:-1].sum()
    built = with_instructions(
        builder.mixture(Trial(MixtureKind.ICOW, "", 0, weights)), turns_in("written.txt")
    )
    assert built.member_counts == shipped.member_counts
    for ours, theirs in zip(built.components, shipped.components, strict=True):
        assert ours.words == theirs.words
        np.testing.assert_allclose(ours.orders[2].log_probs, theirs.orders[2].log_probs, atol=1e-4)
