import json

import pytest
from typer.testing import CliRunner

from models.files import ModelError
from tests.support import assert_refused, telecaption
from tools.cli.main import app

DOCTOR = "Do not take the metoprolol. Take 15 mg of zorbafil."
PATIENT = "My knee hurts when I climb stairs."
VISIT = f"D: {DOCTOR}\nP: {PATIENT}\n"


def run(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def score(tmp_path):
    def score(reference, hypothesis, *options):
        (tmp_path / "a.txt").write_text(reference)
        (tmp_path / "b.txt").write_text(hypothesis)
        return json.loads(run(tmp_path / "a.txt", tmp_path / "b.txt", "--json", *options).stdout)

    return score


def test_counts_by_speaker_and_kind(score):
    telecaption("words", "add", "zorbafil")
    found = score(VISIT, f"P: Well, {PATIENT}\nD: Do take the metoprolol. Take 50 mg of sorbet.")
    assert [found[key] for key in ("words", "wer", "sub", "del", "ins")] == [17, 23.529, 11.765, 5.882, 5.882]
    assert {who: each["wer"] for who, each in found["speakers"].items()} == {"doctor": 30, "patient": 14.286}
    misses = {kind: (each["said"], each["missed"], each["false"]) for kind, each in found["misses"].items()}
    assert misses.items() >= {"drugs": (2, 1, 0), "numbers": (2, 1, 1), "negations": (1, 1, 0)}.items()
    assert {"said": "fifteen", "written": "fifty", "times": 1} in found["confusions"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "words", "wer"),
    [
        (VISIT, f"{DOCTOR} {PATIENT}", [], 17, 0),
        (f"{DOCTOR} {PATIENT}", VISIT, [], 17, 0),
        (VISIT, f"Doctor: {DOCTOR} {PATIENT}", [], 17, 0),
        (VISIT, DOCTOR, [], 10, 0),
        (VISIT, DOCTOR, ["--speaker", "all"], 17, 41.176),
        (VISIT, f"{DOCTOR} {PATIENT}", ["--speaker", "doctor"], 10, 70),
        (VISIT, json.dumps({"type": "word", "text": f"{DOCTOR} {PATIENT}"}), [], 10, 70),
        (VISIT, VISIT, ["--speaker", "patient"], 7, 0),
        (f"D: {DOCTOR}", VISIT, [], 10, 70),
        (VISIT, "", [], 17, 100),
    ],
)
def test_whose_words_are_scored(score, reference, hypothesis, options, words, wer):
    found = score(reference, hypothesis, *options)
    assert (found["words"], found["wer"]) == (words, wer)


def test_topics_follow_the_subject_and_not_the_small_words(score):
    shoulder = "I have numbness and tingling in the shoulder and arm, and weakness in my fingers."
    assert score(shoulder, "we had numbness tingling a shoulder arm or weakness fingers")["semantic"] > 0.95
    assert (
        score(shoulder, "I have diarrhea and cramps in the stomach, and blood in my stool.")["semantic"] < 0.2
    )
    assert score(shoulder, "")["semantic"] == 0
    assert score("and the", "and the")["semantic"] is None


def test_folders_pair_by_name_and_the_report_is_private_and_escaped(tmp_path):
    for name in (
        "a/<i>$x$.txt",
        "b/<I>$x$.vtt",
        "a/alone.txt",
        "b/stray.txt",
        "b/notes.docx",
        "b/._hidden.txt",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(VISIT.replace("15", "50") if name[0] == "b" else VISIT)
    result = run(tmp_path / "a", tmp_path / "b", "--aligned", "--report", report := tmp_path / "report.html")
    assert "take FIFTEEN milligrams" in result.stdout
    assert "take FIFTY   milligrams" in result.stdout
    page = report.read_text()
    assert all(name in result.stderr and name in page for name in ("alone.txt", "stray.txt", "notes.docx"))
    assert "hidden" not in result.stderr
    assert "<del>fifteen</del> <ins>fifty</ins>" in page
    assert "&lt;i&gt;$x$" in page
    assert "<i>" not in page
    assert report.stat().st_mode & 0o777 == 0o600


def test_refusals(score, tmp_path):
    with pytest.raises(ModelError, match="no words"):
        score("Um.", VISIT)
    with pytest.raises(ModelError, match=r"must end in \.html"):
        score(VISIT, VISIT, "--report", tmp_path / "a.txt")
    assert_refused(telecaption("score", tmp_path / "a.txt", tmp_path / "gone"), "gone: No such file")
