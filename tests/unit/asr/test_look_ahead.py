from itertools import pairwise

import numpy as np
import pytest

from daemon.asr.decoder.look_ahead import LanguageScorer, look_ahead
from daemon.asr.decoder.ngrams import COMPONENT_BITS, STRIDE, seek
from daemon.asr.decoder.perfect_hash import ABSENT, build_hash, find_slot
from daemon.asr.decoder.tables import build_tables
from daemon.asr.decoder.tree import OFF_TREE, ROOT, grow_tree, walk
from models.files import ModelError
from models.language.mixture import Mixture
from tests.support import kenlm_scorer, random_mixture, random_trigram


def node_of(tree, letters):
    return walk(tree, ROOT, np.array([ord(letter) for letter in letters], np.int32))


def assert_scores_equal_kenlm(mixture, lexicon, sentences):
    """Both those of search, and those that perplexities come from."""
    reference = kenlm_scorer(mixture, lexicon)
    language = LanguageScorer(build_tables(mixture, lexicon, grow_tree(lexicon.words)), lexicon)
    expected = np.array([reference(sentence) for sentence in sentences])
    searched = [[language.score([word], each[:n]) for n, word in enumerate(each)] for each in sentences]
    np.testing.assert_allclose(searched, expected, atol=1e-4)
    with_ends = np.log(mixture.probabilities(sentences, lexicon)).reshape(len(sentences), -1)
    np.testing.assert_allclose(with_ends[:, :-1], expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_kenlms(seed):
    rng = np.random.default_rng(seed)
    mixture, terms = random_mixture(rng)
    lexicon = mixture.lexicon(terms)
    sentences = rng.choice([*lexicon.words, "stranger"], (100, 6)).tolist()
    assert_scores_equal_kenlm(mixture, lexicon, sentences)


def test_the_shipped_models_scores_equal_kenlms(knowledge):
    rng, mixture = np.random.default_rng(0), knowledge.mixture
    lexicon, sentences = mixture.lexicon(knowledge.terms), []
    for component in mixture.components:  # its own trigrams, with back-offs between them
        names = [rng.choice(["aspirin", "lupus"]) if "{" in word else word for word in component.words]
        seen = np.array([*names, *["stranger0"] * 3])[rng.choice(component.orders[2].grams, (60, 2))]
        sentences += np.hstack([seen.reshape(-1, 6), rng.choice(lexicon.words, (60, 1))]).tolist()
    assert len(lexicon.words) >= 46_000
    assert_scores_equal_kenlm(mixture, lexicon, sentences)


def look_aheads_and_bests(mixture, terms):
    lexicon = mixture.lexicon(terms)
    tree, size = grow_tree(lexicon.words), len(lexicon.shares)
    tables = build_tables(mixture, lexicon, tree)
    for prefix in sorted({word[:length] for word in lexicon.words for length in range(4)}):
        under = [n for n, word in enumerate(lexicon.words) if word.startswith(prefix)]
        for history in 2 * [tables.first_history, *range(0, size**2, 7)]:  # the second time, from the cache
            best = max(look_ahead(tables, history, word) for word in under)
            yield look_ahead(tables, history, tables.span_of[node_of(tree, prefix)]), best, len(under)


@pytest.mark.parametrize("seed", range(3))
def test_one_trigrams_look_ahead_is_the_best_score_under_the_node(seed):
    alone = Mixture([random_trigram(np.random.default_rng(seed), words=25)], np.ones(1), {})
    promised, best, _ = np.array(list(look_aheads_and_bests(alone, {}))).T
    np.testing.assert_allclose(promised, best, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_mixtures_look_ahead_bounds_every_word_under_the_node_and_is_exact_for_one(seed):
    promised, best, words = np.array(
        list(look_aheads_and_bests(*random_mixture(np.random.default_rng(seed))))
    ).T
    assert (promised >= best - 1e-6).all()
    np.testing.assert_allclose(promised[words == 1], best[words == 1], atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_seeking_by_signposts_finds_what_a_binary_search_does(seed):
    mixture, terms = random_mixture(np.random.default_rng(seed), words=40)
    lexicon = mixture.lexicon(terms)
    ngrams = build_tables(mixture, lexicon, grow_tree(lexicon.words)).ngrams
    assert np.diff(ngrams.starts).max() > 2 * STRIDE
    for start, stop in pairwise(ngrams.starts.tolist()):
        words, wanted = ngrams.grams["code"][start:stop] >> COMPONENT_BITS, range(len(lexicon.shares) + 1)
        assert [seek(ngrams, start, stop, word) for word in wanted] == list(
            start + words.searchsorted(wanted)
        )


def test_a_mixture_of_too_many_is_refused():
    mixture = Mixture([random_trigram(np.random.default_rng(0))] * 32, np.full(32, 1 / 32), {})
    lexicon = mixture.lexicon({})
    with pytest.raises(ModelError, match="32 trigrams"):
        build_tables(mixture, lexicon, grow_tree(lexicon.words))


def test_the_tree_knows_words_from_prefixes_and_strangers():
    words = ["a", "an", "ant", "bee", "beet", "it's"]
    tree = grow_tree(words)
    assert [tree.first_word[node_of(tree, word)] for word in words] == list(range(6))
    assert all(tree.ends_word[node_of(tree, word)] for word in words)
    assert not tree.ends_word[node_of(tree, "be")]
    assert node_of(tree, "ants") == node_of(tree, "c") == node_of(tree, "ab") == OFF_TREE


@pytest.mark.parametrize("count", [1, 2, 7, 5000])
def test_the_hash_is_minimal_and_perfect(count):
    keys = np.random.default_rng(count).choice(10**10, 2 * count, replace=False)
    table = build_hash(keys[:count])
    assert sorted(find_slot(table, key) for key in keys[:count]) == list(range(count))
    assert {find_slot(table, key) for key in keys[count:]} == {ABSENT}
