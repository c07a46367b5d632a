import json

import numpy as np
import pytest
import soundfile
import soxr
from typer.testing import CliRunner

from daemon.asr.timing import RATE
from hw.errors import DeviceError
from tests.model.test_conversation import FIRST_TURNS, FIRST_WORDS, two_microphones
from tests.support import DEMO, GREETING, GREETING_WORDS, assert_refused, telecaption, words_of
from tools.cli import options
from tools.cli.main import app
from tools.cli.transcript_files import write_new
from tools.lab.measure.transcripts import is_rightly_given
from tools.lab.measure.yardstick import ReferenceWord

GREETED = "[00:00:00] Doctor: Good morning, what brings you in today?\n"


@pytest.fixture
def transcribe(models, monkeypatch, tmp_path):
    """The command, in this process, so that the models load once."""
    monkeypatch.setattr(options, "ready_models", lambda *_: models)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, ["transcribe", *map(str, arguments)])


def test_the_real_command_writes_what_score_reads(tmp_path):
    wav, text, report = (tmp_path / name for name in ("[a]<b>.wav", "a.txt", "a.html"))
    soundfile.write(wav, DEMO[:FIRST_TURNS], RATE)
    result = telecaption("transcribe", wav, "--output", text, "--report", report)
    assert (result.returncode, result.stdout) == (0, "")
    assert "100%" in result.stderr
    assert "morning" not in result.stderr
    assert text.read_text().startswith(GREETED + "[00:00:03] Patient: I keep coughing")
    assert "coughing" in report.read_text()
    assert "[a]&lt;b&gt;.wav" in report.read_text()
    assert (text.stat().st_mode | report.stat().st_mode) & 0o077 == 0

    doctor, patient = (" ".join(words) for words in FIRST_WORDS.values())
    (tmp_path / "right.txt").write_text(f"D: {doctor}\nP: {patient}\n")
    scores = json.loads(telecaption("score", tmp_path / "right.txt", text, "--json").stdout)
    assert (scores["words"], scores["wer"]) == (len(f"{doctor} {patient}".split()), 0)


def test_two_files_of_other_rates_and_lengths_make_one_transcript(transcribe):
    left, right = two_microphones()[:FIRST_TURNS].T
    soundfile.write("d.wav", left, RATE)
    soundfile.write("p.flac", soxr.resample(np.pad(right, (0, RATE)), RATE, 44_100), 44_100)
    stored = json.loads(transcribe("d.wav", "p.flac", "--format", "JSON").stdout)
    assert stored["wiring"] == "microphones"
    assert {turn["speaker"]: words_of(turn["text"]) for turn in stored["turns"]} == FIRST_WORDS


def test_a_mono_file_is_nobodys_until_the_user_says_whose(transcribe):
    soundfile.write("a.mp3", GREETING[:, 0], RATE)
    unlabelled = transcribe("a.mp3")
    assert "Doctor" not in unlabelled.stdout
    assert "mono" in unlabelled.stderr
    assert transcribe("a.mp3", "--speaker", "doctor").stdout == GREETED


def test_a_folder_keeps_corrections_and_outlives_a_bad_file(transcribe, tmp_path):
    for name in "b.wav", "c.WAV":
        soundfile.write(name, GREETING, RATE)
    for name in "a.wav", "b.txt", "._c.wav":
        (tmp_path / name).write_text("corrected")
    result = transcribe(".")
    assert "1 of 3" in str(result.exception)
    assert "a.wav is not WAV" in result.stderr
    assert (tmp_path / "b.txt").read_text() == "corrected"
    assert words_of((tmp_path / "c.txt").read_text())[4:] == GREETING_WORDS
    assert not (tmp_path / "a.txt").exists()


def test_silence_gives_an_empty_transcript_and_says_so(transcribe):
    soundfile.write("a.wav", np.zeros((RATE, 2)), RATE)
    result = transcribe("a.wav", "--report", "a.html")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "no speech" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("-o old.txt", "may hold corrections"),
        ("--report old.txt", "ends in .html"),
        ("-o a.docx", "end in .txt"),
        ("-o a.txt --format vtt", "not a name for"),
        ("-o old.txt/a.txt", "cannot write"),
        ("other.wav -o a.txt", "give a folder"),
        ("greeting.flac", "would both make"),
        ("--doctor-channel 2", "only channels 0 to 1"),
        ("--doctor-channel 1 --patient-channel 1", "each its own"),
    ],
)
def test_a_bad_request_is_refused(arguments, reason, transcribe, greeting, tmp_path):
    (tmp_path / "old.txt").write_text("corrected")
    error = transcribe(greeting.name, *arguments.split()).exception
    assert isinstance(error, DeviceError)
    assert reason in str(error)
    assert (tmp_path / "old.txt").read_text() == "corrected"


def test_a_missing_file_gets_one_line(tmp_path):
    assert_refused(telecaption("transcribe", tmp_path / "a.wav"), "does not exist")


def test_a_name_that_was_taken_meanwhile_loses_neither_text(tmp_path):
    paths = [write_new(tmp_path / "a.txt", text) for text in ("first", "second")]
    assert [(path.name, path.read_text()) for path in paths] == [("a.txt", "first"), ("a-2.txt", "second")]


def test_the_measure_counts_a_leaked_word_even_in_double_talk():
    reference = [
        ReferenceWord(0, 1, "doctor", "Fever?"),
        ReferenceWord(0, 1, "patient", "cough"),
        ReferenceWord(5, 6, "patient", "no"),
    ]
    heard = [("fever", 0), ("cough", 0), ("misheard", 0), ("misheard", 5)]
    given = [
        is_rightly_given({"text": text, "start": at, "end": at}, "doctor", reference) for text, at in heard
    ]
    assert given == [True, False, True, False]
