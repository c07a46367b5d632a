import json
from collections import Counter
from itertools import product

import kenlm
import numpy as np
import pytest
from scipy import stats

from models.files import ModelError
from models.language.kenlm_model import as_kenlm
from models.language.trigram import END, START, UNKNOWN, numbered
from tests.support import assert_refused, telecaption
from tools.cli.analysis.corpus.divergence import Modelled, symmetric_divergence
from tools.cli.analysis.corpus.jackknife import chunk_perplexities
from tools.cli.analysis.corpus.ngrams import trigram_of
from tools.cli.analysis.corpus.sampling import Sampler
from tools.cli.analysis.corpus.texts import LARGEST, Body, files_of, in_one_vocabulary, read_sentences

WORDS = list("abcdefgh")
VOCABULARY = dict.fromkeys(WORDS, 1.0)


def random_text(rng, sentences, words=WORDS):
    odds = rng.dirichlet(np.full(len(words), 0.5))
    return [rng.choice(words, rng.integers(1, 7), p=odds).tolist() for _ in range(sentences)]


def model_of(text):
    return trigram_of(numbered(text, WORDS), VOCABULARY)


def probability(scorer, history, word):
    state = kenlm.State()
    scorer.NullContextWrite(state)
    for each in (*history, word):
        state, before = kenlm.State(), state
        score = scorer.BaseScore(before, each, state)
    return 10**score


def trigrams_in(text):
    marked = ([END, START, *sentence, END] for sentence in text)
    return [gram for each in marked for gram in zip(each, each[1:], each[2:], strict=False)]


def brute_force_bits(text, other):
    p, q = (as_kenlm(model_of(each)) for each in (text, other))
    histories, bits = Counter(gram[:2] for gram in trigrams_in(text)), 0
    tokens = [*WORDS, UNKNOWN, END]
    for u, v, w in product([*tokens, START], [*tokens, START], tokens):
        ours, theirs = probability(p, (u, v), w), probability(q, (u, v), w)
        bits += histories[u, v] / histories.total() * ours * np.log2(ours / theirs)
    return bits


def modelled(text):
    return Modelled.of(numbered(text, WORDS), VOCABULARY)


@pytest.mark.parametrize(("seed", "sizes"), list(enumerate([(1, 1), (3, 200), (20, 30), (500, 400)] * 2)))
def test_kl_equals_a_brute_force_sum_over_every_trigram(seed, sizes):
    rng = np.random.default_rng(seed)
    first, second = random_text(rng, sizes[0], WORDS[:6]), random_text(rng, sizes[1], [*WORDS[2:7], UNKNOWN])
    expected = brute_force_bits(first, second) + brute_force_bits(second, first)
    assert symmetric_divergence(modelled(first), modelled(second)) == pytest.approx(expected, 1e-5)
    assert symmetric_divergence(modelled(first), modelled(first)) == 0


def test_one_sentence_more_barely_moves_a_short_texts_model():
    """It brings the first count of four, where Chen and Goodman's discounts would jump."""
    words = [f"w{n:03}" for n in range(200)]
    counts = [1] * 100 + [2] * 10 + [3] * 4
    text = [[word] for word, count in zip(words, counts, strict=False) for _ in range(count)]
    models = (
        Modelled.of(numbered(each, words), dict.fromkeys(words, 1.0)) for each in (text, [*text, text[-1]])
    )
    assert symmetric_divergence(*models) < 0.01


def test_drawn_words_follow_the_models_probabilities():
    rng = np.random.default_rng(0)
    model = model_of(random_text(rng, 15))
    spelt = " ".join(np.array([*WORDS, UNKNOWN, "", START])[Sampler(model).text(30_000, rng)])
    drawn = Counter(trigrams_in(sentence.split() for sentence in spelt.split(START)[1:]))
    scorer, tokens, seen, expected = as_kenlm(model), [*WORDS, UNKNOWN, END], [], []
    for history in sorted({gram[:2] for gram in drawn}):
        counts = [drawn[*history, word] for word in tokens]
        seen += counts
        expected += [sum(counts) * probability(scorer, history, word) for word in tokens]
    seen, expected = np.array([seen, expected])[:, np.array(expected) > 5]
    assert len(seen) > 300
    assert stats.chi2.sf(((seen - expected) ** 2 / expected).sum(), len(seen)) > 0.001


@pytest.mark.parametrize("sentences", [200, 549, 1230])
def test_a_chunk_is_scored_by_the_whole_model_of_the_other_folds(sentences):
    text = random_text(np.random.default_rng(sentences), sentences)
    chunk_of = np.minimum(np.arange(sentences) // 50, sentences // 50 - 1)
    expected = []
    for chunk in range(sentences // 50):
        scorer = as_kenlm(model_of(text[n] for n in np.flatnonzero((chunk_of - chunk) % 10)))
        grams = trigrams_in(text[n] for n in np.flatnonzero(chunk_of == chunk))
        expected.append(1 / stats.gmean([probability(scorer, gram[:2], gram[2]) for gram in grams]))
    found = chunk_perplexities(Body("text", numbered(text, WORDS)), VOCABULARY, lambda: None)
    assert found == pytest.approx(expected, 1e-5)


def test_text_that_never_repeats_a_word_can_be_scored():
    words, [body] = in_one_vocabulary([("list", [[f"w{n}"] for n in range(200)])])
    assert min(chunk_perplexities(body, dict.fromkeys(words, 1.0), lambda: None)) > 10


def test_kenlm_says_nothing(capfd):
    assert "a" in as_kenlm(model_of([["a"]]))
    assert capfd.readouterr() == ("", "")


def test_texts_are_numbered_as_the_estimator_numbers_them():
    rng = np.random.default_rng(0)
    texts = [random_text(rng, 200, WORDS[3:]), random_text(rng, 210, WORDS[:5])]
    words, bodies = in_one_vocabulary(zip("AB", texts, strict=True))
    assert words == sorted({word for text in texts for sentence in text for word in sentence})
    for body, text in zip(bodies, texts, strict=True):
        assert body.tokens.tolist() == numbered(text, words).tolist()
        assert (body.sentences, body.words) == (len(text), sum(map(len, text)))


@pytest.mark.parametrize(
    ("speaker", "expected"),
    [
        ("doctor", ["i am doctor lee", "take two point five milligrams"]),
        ("patient", ["when"]),
        (None, ["i am doctor lee", "take two point five milligrams", "when"]),
    ],
)
def test_a_speakers_sentences_are_read_once_however_they_were_saved(speaker, expected, tmp_path):
    visit = "D: I am Dr. Lee. Take 2.5 mg.\nP: When?\n"
    (tmp_path / "visit.txt").write_text(visit)
    (tmp_path / "copy.txt").write_text(visit.replace("\n", "\r\n\r\n"), "utf-16")
    assert [" ".join(each) for each in read_sentences(files_of(tmp_path), speaker)] == expected


def test_too_much_text_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(LARGEST + 1)
    with pytest.raises(ModelError, match="over 100 MB"):
        files_of(tmp_path)


@pytest.fixture
def visits(tmp_path):
    """The two doctors speak alike, and the two patients do not."""
    rng = np.random.default_rng(0)
    doctors = random_text(rng, 1200)
    paths = [tmp_path / "<b>$one^$.txt", tmp_path / "two.txt"]
    for path, doctor in zip(paths, (doctors[:600], doctors[600:]), strict=True):
        turns = zip(doctor, random_text(rng, 600), strict=True)
        path.write_text("".join(f"Doctor: {' '.join(d)}.\nPatient: {' '.join(p)}.\n" for d, p in turns))
    return paths


def test_the_command_tells_alike_from_different_and_repeats_itself(visits, tmp_path):
    report = tmp_path / "report.html"
    doctors, again = (telecaption("corpus", *visits, "--speaker", "doctor", "--json") for _ in range(2))
    assert doctors.stdout == again.stdout
    assert json.loads(doctors.stdout)["differ"] is False
    assert [len(side["chunk_perplexities"]) for side in json.loads(doctors.stdout)["sides"]] == [12, 12]

    patients = telecaption("corpus", *visits, "--speaker", "Patient", "--report", report)
    assert "These texts differ" in patients.stdout
    page = report.read_text()
    assert "These texts differ" in page
    assert page.count("<svg") == 2
    assert "&lt;b&gt;$one" in page
    assert "<b>$one" not in page
    assert report.stat().st_mode & 0o077 == 0


def test_the_command_refuses_too_little_text_and_a_report_over_an_input(visits, tmp_path):
    assert_refused(telecaption("corpus", tmp_path, visits[0], "--report", visits[1]), "would overwrite")
    assert_refused(telecaption("corpus", *visits, "--report", tmp_path / "corrected.txt"), "end in .html")
    visits[1].write_text("D: Hello. Sit down.\nP: Thanks.\n")
    assert_refused(telecaption("corpus", *visits, "--speaker", "doctor"), "two.txt (doctor) has 2 sentences")
