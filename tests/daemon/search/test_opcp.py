import numpy as np
import pytest

from daemon.search.opcp import build_tables, look_ahead, next_context, word_score
from daemon.search.perfect_hash import ABSENT, build_hash, find_slot
from daemon.search.tree import OFF_TREE, ROOT, grow_tree, walk
from models.language.trigram import SHIPPED_TRIGRAM, Trigram
from tests.support import as_kenlm, random_trigram


def node_of(tree, letters):
    return walk(tree, ROOT, np.array([ord(letter) for letter in letters], np.int32))


def assert_scores_equal_kenlm(model, sentences, folder):
    reference, tables = as_kenlm(model, folder), build_tables(model, grow_tree(model.words))
    number = {word: n for n, word in enumerate(model.words)}
    for sentence in sentences:
        context = tables.first_context
        for word, (log10, *_) in zip(
            sentence, reference.full_scores(" ".join(sentence), eos=False), strict=True
        ):
            n = number.get(word, tables.unknown_word)
            assert word_score(tables, context, n) == pytest.approx(log10 * np.log(10), abs=1e-4)
            context = next_context(tables, context, n)


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_kenlms(seed, tmp_path):
    rng = np.random.default_rng(seed)
    model = random_trigram(rng)
    assert_scores_equal_kenlm(model, rng.choice([*model.words, "stranger"], (100, 6)).tolist(), tmp_path)


def test_the_shipped_models_scores_equal_kenlms(tmp_path):
    rng = np.random.default_rng(0)
    model = Trigram.load(SHIPPED_TRIGRAM)
    names = np.array([*model.words, *["stranger0"] * 3])
    seen = rng.choice(model.orders[2].grams, (1000, 2)).reshape(-1, 6)  # hits, with back-offs between them
    sentences = np.hstack([names[seen], rng.choice(names, (1000, 1))]).tolist()
    assert len(model.words) >= 46_000
    assert_scores_equal_kenlm(model, sentences, tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_look_ahead_is_the_best_score_under_the_node(seed):
    model = random_trigram(np.random.default_rng(seed), words=25)
    tree = grow_tree(model.words)
    tables = build_tables(model, tree)
    for _from_the_cache in (False, True):
        for prefix in {word[:length] for word in model.words for length in range(4)}:
            under = [n for n, word in enumerate(model.words) if word.startswith(prefix)]
            for context in range(len(tables.backoffs)):
                best = max(word_score(tables, context, word) for word in under)
                assert look_ahead(tables, tree, context, node_of(tree, prefix)) == pytest.approx(best)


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
