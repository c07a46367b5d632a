"""`telecaption words` and `telecaption profile`."""

import json
import re

import pytest

from models.clinic.knowledge import Knowledge
from models.clinic.profile import Profile
from models.language.classes import WordClass, casing_of
from tests.support import assert_refused, needs_shared, telecaption, visits
from tools.lab.measure.yardstick import SHARED


def listed():
    return [line.split("\t") for line in telecaption("words", "list").stdout.splitlines()[1:]]


def perplexities(result):
    return [float(each) for each in re.findall(r"([\d.]+) (?:before|after)", result.stdout)]


def test_words_are_added_listed_and_removed(tmp_path):
    telecaption("words", "add", "Voranigo", "--sounds-like", "Vor-uh-NEE-go")
    telecaption("words", "add", "Mohs", "--class", "METHOD")
    telecaption("words", "add", "mohs", "ELIQUIS 5 mg")
    table = listed()
    assert [row[0].lower() for row in table] == ["eliquis", "mohs", "voranigo"]
    assert (table[1][1], table[2]) == ("method", ["Voranigo", "medicine", "vor uh nee go"])

    (tmp_path / "saved.tsv").write_text(telecaption("words", "list").stdout)
    assert_refused(telecaption("words", "remove", "voranigo", "absent"), "nothing was removed")
    telecaption("words", "remove", "VORANIGO", "mohs")
    assert listed() == [["Eliquis", "medicine", ""]]
    telecaption("words", "add", "--file", tmp_path / "saved.tsv")
    assert listed() == table


def test_terms_are_listed_read_back_and_removed_as_typed(clinic, tmp_path):
    typed = ["5-FU", "Dexcom G7", "lebrikizumab-lbkz", "Łukasz", "Plan B", "SGLT2", "St John's wort", "US"]
    told = telecaption("words", "add", *typed).stderr
    assert "everyday words too: 'US'." in told
    assert [row[0] for row in listed()] == typed

    stored = clinic.words.read_text()
    (tmp_path / "saved.tsv").write_text(telecaption("words", "list").stdout)
    assert_refused(telecaption("words", "remove", "Dexcom"), "is part of 'Dexcom G7'")
    telecaption("words", "remove", *map(str.upper, typed))
    assert listed() == []
    telecaption("words", "add", "--file", tmp_path / "saved.tsv")
    assert clinic.words.read_text() == stored


def test_a_formulary_neither_respells_a_typed_term_nor_leaves_its_own_behind(tmp_path):
    (tmp_path / "f.txt").write_text("ZORVEX 5 MG TAB\nDEXCOM G7 SENSOR\nvorasidenib/Voranigo\n")
    telecaption("words", "add", "ZorVex", "CGM")
    telecaption("words", "add", "--file", tmp_path / "f.txt")
    assert [row[0] for row in listed()] == ["CGM", "Dexcom G7", "Voranigo", "vorasidenib", "ZorVex"]
    telecaption("words", "remove", "--file", tmp_path / "f.txt")
    assert [row[0] for row in listed()] == ["CGM"]


def test_a_word_list_of_format_1_opens_whole_and_is_saved_as_format_2(clinic):
    rows = [
        {"word": "cgm", "class": "medicine", "sounds_like": []},
        {"word": "Quillon", "class": "method", "sounds_like": ["kwill on", "key yon"]},
    ]
    clinic.path.mkdir()
    clinic.words.write_text(json.dumps({"format": 1, "terms": rows}))
    before = Knowledge.of(clinic).terms["quillon"]
    assert (before.word_class, before.sounds_like) == (WordClass.METHOD, ("kwill on", "key yon"))

    telecaption("words", "add", "CGM")
    assert json.loads(clinic.words.read_text())["format"] == 2
    assert listed() == [["CGM", "method", ""], ["Quillon", "method", "kwill on; key yon"]]
    terms = Knowledge.of(clinic).terms
    assert (terms["quillon"], casing_of(terms)["c g m"]) == (before, "CGM")


def test_doubts_about_a_formulary_are_shown(tmp_path):
    (tmp_path / "f.txt").write_text("Antineoplastics\nVoranigo\nmetoprolol\n")
    told = telecaption("words", "add", "--file", tmp_path / "f.txt").stderr
    assert "is a term: 'Antineoplastics'." in told
    assert "is not: 'Voranigo'." in told


def test_an_ordinary_word_cannot_become_a_drug():
    assert_refused(telecaption("words", "add", "never", "Fifteen", "tablets"), "only ordinary words")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{"format": 1, "ter', "not a whole"),
        (
            '{"format": 1, "terms": [{"word": "[unclear]", "class": "name", "sounds_like": []}]}',
            "not a whole",
        ),
        ('{"format": 3}', "format 3"),
    ],
)
def test_a_damaged_or_newer_word_list_is_left_alone(clinic, content, reason):
    clinic.path.mkdir()
    clinic.words.write_text(content)
    assert_refused(telecaption("words", "add", "Voranigo"), reason)
    assert clinic.words.read_text() == content


def test_a_profile_learns_the_doctor_and_nothing_of_the_patient(clinic, greeting, tmp_path):
    before, after = perplexities(
        telecaption("profile", "Dr Lee", visits(tmp_path / "a.txt", 0, "summer and Zofia Baker"))
    )
    assert after < before / 5
    words = Profile.load(clinic.profile("dr lee")).wording.trigram.words
    assert {"pop", "couch"} <= set(words)
    assert not {"summer", "zofia", "baker", "goldfish", "two", "ten"} & set(words)
    assert clinic.profile("dr lee").stat().st_mode & 0o007 == 0
    assert (
        len(Knowledge.of(clinic, "DR LEE").mixture.weights) == len(Knowledge.of(clinic).mixture.weights) + 1
    )
    assert "brings you in today" in telecaption("replay", greeting, "--profile", "Dr Lee").stdout
    assert_refused(telecaption("replay", greeting, "--profile", "other"), "it has dr lee")


def test_a_profile_is_replaced_only_by_a_better_one(clinic, tmp_path):
    first = [visits(tmp_path / f"{n}.txt", n) for n in range(8)]
    telecaption("profile", "lee", *first)
    old = clinic.profile("lee").read_bytes()
    assert "stays in use" in telecaption("profile", "lee", visits(tmp_path / "few.txt", 9)).stderr
    assert "already" in telecaption("profile", "lee", *first).stderr
    assert clinic.profile("lee").read_bytes() == old

    other = tmp_path / "other.txt"
    other.write_text(visits(other, 10).read_text().replace("pop your", "rest that poor"))
    before, after = perplexities(telecaption("profile", "lee", *first, other))
    assert after < before
    assert clinic.profile("lee").read_bytes() != old


def test_a_profile_needs_a_plain_name_and_enough_text(tmp_path):
    assert_refused(telecaption("profile", "lee", tmp_path), "has no .txt file")
    (tmp_path / "short.txt").write_text("D: Hello.\n")
    assert_refused(telecaption("profile", "../up", tmp_path), "cannot name a profile")
    assert "needs 300" in telecaption("profile", "lee", tmp_path).stderr


@needs_shared
def test_transcripts_as_they_were_typed_make_a_profile():
    before, after = perplexities(telecaption("profile", "typed", SHARED / "corpus/as_typed"))
    assert 5 < after <= before < 200
