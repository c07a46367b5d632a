from itertools import product

import kenlm
import numpy as np
import pytest

from models.language.kenlm_model import as_kenlm
from models.language.kneser_ney import estimate
from models.language.sources import read_sources
from models.language.text import spoken_words
from tests.support import random_trigram


def probability(reference, history, word):
    state = kenlm.State()
    reference.BeginSentenceWrite(state)
    for each in (*history, word):
        state, before = kenlm.State(), state
        score = reference.BaseScore(before, each, state)
    return 10**score


@pytest.mark.parametrize(("seed", "sentences"), [(0, 1), (1, 10), (2, 300)])
def test_the_words_after_any_history_sum_to_one(seed, sentences):
    model = random_trigram(np.random.default_rng(seed), sentences=sentences)
    reference, words = as_kenlm(model), [*model.words, "<unk>"]
    for history in [(), *product(words), *product(words, words)]:
        assert sum(probability(reference, history, word) for word in [*words, "</s>"]) == pytest.approx(
            1, 1e-4
        )


def test_in_a_new_place_a_word_seen_in_many_places_beats_a_commoner_one_seen_in_one():
    text = [["vena", "cava"]] * 20 + [[place, "pain"] for place in ("back", "chest", "knee")] + [["new"]]
    reference = as_kenlm(estimate(text, {word: 1 for line in text for word in line}))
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
    sentences = [" ".join(sentence) for sentence in read_sources(tmp_path)[0].sentences]
    assert sentences == ["let's look at the knee that's been hurting", "it's the left one"]


def test_subfolders_are_sources_and_dialogues_are_in_domain(tmp_path):
    for name in "abcdef":
        (tmp_path / name).mkdir()
        (tmp_path / name / "visit.txt").write_text("D: Any pain?\nP: No.\nNone at all.\n")
    (tmp_path / "note.txt").write_text("Denies pain.\n")
    sources = read_sources(tmp_path, without=["a"])
    assert [(each.name, each.is_in_domain) for each in sources] == [
        *((name, True) for name in ("b", "c", "d", "2 smaller folders")),
        (".", False),
    ]
    assert sources[3].doctors(slice(None)) == [["any", "pain"]] * 2


def test_a_dialogue_that_names_no_doctor_is_still_text(tmp_path):
    (tmp_path / "visit.txt").write_text("Ann: Any pain?\nBob: No.\n" * 5)
    [source] = read_sources(tmp_path)
    assert source.sentences[0][-2:] == ["any", "pain"]
