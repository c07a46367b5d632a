from itertools import product

import kenlm
import numpy as np
import pytest

from models.files import ModelError
from models.language.kneser_ney import estimate
from models.language.text import read_sentences, spoken_words
from models.language.trigram import SHIPPED_TRIGRAM, Trigram
from models.language.vocabulary import choose_vocabulary
from tests.support import as_kenlm, needs_shared, random_trigram
from tools.measure.yardstick import SHARED


def probability(reference, history, word):
    state = kenlm.State()
    reference.BeginSentenceWrite(state)
    for each in (*history, word):
        state, before = kenlm.State(), state
        score = reference.BaseScore(before, each, state)
    return 10**score


@pytest.mark.parametrize(("seed", "sentences"), [(0, 1), (1, 10), (2, 300)])
def test_the_words_after_any_history_sum_to_one(seed, sentences, tmp_path):
    model = random_trigram(np.random.default_rng(seed), sentences=sentences)
    reference, words = as_kenlm(model, tmp_path), [*model.words, "<unk>"]
    for history in [(), *product(words), *product(words, words)]:
        assert sum(probability(reference, history, word) for word in [*words, "</s>"]) == pytest.approx(
            1, 1e-4
        )


def test_in_a_new_place_a_word_seen_in_many_places_beats_a_commoner_one_seen_in_one(tmp_path):
    text = [["vena", "cava"]] * 20 + [[place, "pain"] for place in ("back", "chest", "knee")] + [["new"]]
    reference = as_kenlm(estimate(text, {word: 1 for line in text for word in line}), tmp_path)
    assert probability(reference, ["new"], "pain") > probability(reference, ["new"], "cava")
    assert probability(reference, ["vena"], "cava") > 0.5


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("D: OK, take 12.5 mg twice a day.", "okay take twelve point five milligrams twice a day"),
        ("p:: I do n't think it’s gon na help", "i don't think it's gonna help"),
        ("A 50-year-old [inaudible 00:09] on May 3rd, 2019", "a fifty year old on may third twenty nineteen"),
        ("Ménière's, 1,000 units, 5%", "meniere's one thousand units five percent"),
    ],
)
def test_text_is_read_as_it_is_spoken(written, spoken):
    assert spoken_words(written) == spoken.split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it_reads_the_same(encoding, newline, tmp_path):
    text = "D: Let’s look at the knee that’s been hurting.\n\nP: It’s the left one.\n"
    (tmp_path / "VISIT.TXT").write_text(text, encoding, newline=newline)
    sentences = [" ".join(sentence) for sentence in read_sentences(tmp_path)]
    assert sentences == ["let's look at the knee that's been hurting", "it's the left one"]


def test_a_model_comes_back_from_its_file(tmp_path):
    model = random_trigram(np.random.default_rng(0))
    model.save(tmp_path / "model")
    assert list(Trigram.load(tmp_path / "model").arpa()) == list(model.arpa())
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_cut_or_newer_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(SHIPPED_TRIGRAM.read_bytes()[:100_000])
    np.savez(tmp_path / "newer.npz", format=99)
    with pytest.raises(ModelError, match="not a whole"):
        Trigram.load(tmp_path / "cut")
    with pytest.raises(ModelError, match="format 99"):
        Trigram.load(tmp_path / "newer.npz")


@needs_shared
def test_the_shipped_model_is_what_the_shared_text_gives():
    sentences = list(read_sentences(SHARED / "corpus/text"))
    built, shipped = estimate(sentences, choose_vocabulary(sentences)), Trigram.load(SHIPPED_TRIGRAM)
    assert built.words == shipped.words
    for ours, theirs in zip(built.orders, shipped.orders, strict=True):
        np.testing.assert_allclose(ours.log_probs, theirs.log_probs, atol=1e-4)
