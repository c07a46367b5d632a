"""`telecaption adapt` and `telecaption enroll`, with the real model and PyTorch."""

import os
import pty
import re
import signal
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from rapidfuzz.distance import Levenshtein

from daemon.asr.timing import RATE
from models.clinic.profile import Profile
from tests.support import DEMO, SCRIPT, assert_refused, started, telecaption, visits, wait_for, words_of
from tools.cli.adaptation.script import enrolment_script
from tools.lab.speech import debian_sounds
from tools.lab.speech.clips import Clip, in_turn

TRANSCRIPT = "".join(f"{speaker}: {text}\n" for speaker, _, text in SCRIPT)


def visit(path, text=TRANSCRIPT):
    soundfile.write(path, DEMO, RATE)
    path.with_suffix(".txt").write_text(text)
    return path


def squeaky(path):
    """Telephone prompts. Played faster, they are a voice that the model has yet to learn."""
    texts = debian_sounds.english_prompts(longest_s=2.5)
    plain = [(each, text) for each, text in texts.items() if re.fullmatch(r"([A-Za-z]+ ){3,}[a-z]+\.", text)]
    clips = (
        Clip(text, soxr.resample(debian_sounds.read(each), RATE * 1.7, RATE)) for each, text in plain[:80:2]
    )
    soundfile.write(path, in_turn(clips, pause_s=1.0).sound, RATE)
    path.with_suffix(".txt").write_text("".join(f"Doctor: {text}\n" for _, text in plain[:80:2]))
    return path


def error_rates(result):
    assert result.returncode == 0, result.stderr
    return [float(each) for each in re.findall(r"([\d.]+)% (?:before|after)", result.stdout)]


def test_a_voice_joins_the_wording_in_a_profile_and_no_sound_is_kept(clinic, tmp_path):
    telecaption("profile", "lee", visits(tmp_path / "wording.txt", 0))
    learned = squeaky(tmp_path / "prompts.wav")
    (temporary := tmp_path / "temporary").mkdir()
    before, after = error_rates(telecaption("adapt", "Lee", learned, TMPDIR=str(temporary)))
    assert after < before

    profile = Profile.load(clinic.profile("lee"))
    assert profile.adapter
    assert "couch" in profile.wording.trigram.words
    assert [path.name for path in clinic.path.iterdir()] == ["lee.profile"]
    assert not [path for path in temporary.rglob("*") if path.is_file()]

    def errors(*options):
        said = [word for word in words_of(learned.with_suffix(".txt").read_text()) if word != "doctor"]
        return Levenshtein.distance(said, words_of(telecaption("replay", learned, *options).stdout))

    assert errors("--profile", "lee") < errors()

    telecaption("profile", "lee", *(visits(tmp_path / f"more-{n}.txt", n) for n in range(1, 6)))
    renewed = Profile.load(clinic.profile("lee"))
    assert len(renewed.wording.fingerprints) > len(profile.wording.fingerprints)
    np.testing.assert_array_equal(renewed.adapter["0.attention.in"].up, profile.adapter["0.attention.in"].up)


def test_a_voice_that_is_known_already_leaves_the_profile_alone(clinic, tmp_path):
    result = telecaption("adapt", "lee", visit(tmp_path / "a.wav"))
    before, after = error_rates(result)
    assert after >= before
    assert not clinic.profile("lee").exists()


def test_learning_yields_to_captions_and_can_be_interrupted(clinic, tmp_path):
    with started(["adapt", "lee", visit(tmp_path / "a.wav"), visit(tmp_path / "b.wav")]) as adapt:
        wait_for(adapt, "b.wav: ")
        threads = Path(f"/proc/{adapt.pid}/task").iterdir()
        assert {os.sched_getscheduler(int(each.name)) for each in threads} == {os.SCHED_IDLE}
        adapt.send_signal(signal.SIGINT)
        assert adapt.wait(60) == 130
        assert "Traceback" not in adapt.stderr.read()
    assert not clinic.profile("lee").exists()


def test_another_visits_transcript_is_refused(tmp_path):
    other = "D: " + " ".join(enrolment_script({})[1:8])
    result = telecaption("adapt", "lee", visit(tmp_path / "a.wav", text=other))
    assert result.returncode == 1
    assert "check that the text is of this speech" in result.stderr


@pytest.mark.parametrize(
    ("transcripts", "reason"),
    [([], "has no transcript"), (["a.txt", "a.SRT"], "keep only the corrected one")],
)
def test_a_recording_needs_one_transcript(greeting, transcripts, reason):
    recording = greeting.rename(greeting.with_name("a.wav"))
    for name in transcripts:
        recording.with_name(name).write_text("Good morning.")
    assert_refused(telecaption("adapt", "lee", recording), reason)


def test_the_script_has_the_clinics_medicines():
    telecaption("words", "add", "belumosudil", "Voranigo")
    script = telecaption("enroll", "lee", "--script").stdout
    assert script.count("belumosudil") == script.count("Voranigo") == 2
    assert "{" not in script


def test_a_silent_lapel_is_noticed_on_the_first_page(virtual_card, tmp_path):
    (config := tmp_path / "room.toml").write_text('[capture]\ndevice = "room"\n')
    keyboard, terminal = pty.openpty()
    arguments = ["enroll", "lee", "--config", config, "--control", tmp_path / "none"]
    with started(arguments, terminal, **virtual_card.environment) as enroll:
        wait_for(enroll, "Page 1 of 10. Then press Enter.")
        os.write(keyboard, b"\n")
        assert enroll.wait(60) == 1
        assert "the lapel heard no speech" in enroll.stderr.read()


def test_the_lapel_needs_a_terminal():
    assert_refused(telecaption("enroll", "lee"), "needs a terminal")


def test_what_is_read_at_the_lapel_is_matched_with_the_script(virtual_card, greeting, tmp_path):
    (config := tmp_path / "room.toml").write_text('[capture]\ndevice = "room"\n')
    soundfile.write(greeting, DEMO[: int(3.6 * RATE)], RATE)
    keyboard, terminal = pty.openpty()
    arguments = ["enroll", "lee", "--config", config, "--control", tmp_path / "none"]
    with started(arguments, terminal, **virtual_card.environment) as enroll:
        wait_for(enroll, "Page 1 of 10. Then press Enter.")
        virtual_card.play(greeting)
        for page in range(2, 12):
            os.write(keyboard, b"\n")
            wait_for(enroll, f"Page {page} of 10. Then press Enter." if page <= 10 else "the reading: ")
        assert enroll.wait(60) == 1
        assert re.search(r"only \d of the doctor's words match", enroll.stderr.read())
