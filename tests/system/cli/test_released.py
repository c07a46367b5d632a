"""Every file that release 0.5.1 stored still opens, through the commands that its users would run."""

import json
import shutil
from contextlib import closing

import pytest

from tests.support import needs_shared, telecaption, words_of
from tools.lab.emulators.running_box import RunningBox, seconds_until
from tools.lab.measure.yardstick import SHARED

pytestmark = needs_shared

RELEASED = SHARED / "released/0.5.1"
VISIT = "2027-01-02-090524"
CAPTIONS = "It should not. Take 500 mg of amoxicillin 3 times a day with food."
OPENED = {"README.md"}


def opens(*names):
    """Declares a test's files. It is given a copy of only those, so that the folder is never changed."""
    OPENED.update(names)
    return pytest.mark.parametrize("files", [names], indirect=True, ids=[names[0]])


@pytest.fixture
def files(request, tmp_path, monkeypatch):
    for name in request.param:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(RELEASED / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def output(*arguments):
    result = telecaption(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_every_file_has_a_test():
    assert {str(path.relative_to(RELEASED)) for path in RELEASED.rglob("*") if path.is_file()} == OPENED


@opens("config-setup.toml", "config-sample.toml")
def test_configs(files):
    assert "Devices: HDMI output, button board." in output("config", "check", "config-setup.toml")
    assert "Devices: video output, button board." in output("config", "check", "config-sample.toml")


@opens("clinic/words.json", "formulary.xlsx")
def test_the_word_list_and_the_formulary_that_made_it(files):
    listed = output("words", "list", "--clinic-dir", "clinic").splitlines()
    assert len(listed) == 1 + 12
    assert {"Mohs\tmethod\tmoze", "Rezurock\tmedicine\t"} <= set(listed)
    output("words", "add", "--file", "formulary.xlsx", "--clinic-dir", "new")
    assert set(listed) - set(output("words", "list", "--clinic-dir", "new").splitlines()) == {
        "Mohs\tmethod\tmoze"
    }


@opens("clinic/dr lee.profile", "clinic/words.json", "clip.flac")
def test_captioning_with_the_profile(files):
    captions = output("replay", "clip.flac", "--clinic-dir", "clinic", "--profile", "Dr Lee")
    assert words_of(captions) == words_of(CAPTIONS)


@opens("profile-source.txt", "clinic/dr lee.profile")
def test_the_profile_still_knows_its_text(files):
    again = telecaption("profile", "Dr Lee", "profile-source.txt", "--clinic-dir", "clinic")
    assert "has learned every line of these files already" in again.stderr


@opens("tiny-lm.npz", "clip.flac")
def test_captioning_with_the_language_model(files):
    assert words_of(output("replay", "clip.flac", "--lm", "tiny-lm.npz")) == words_of(CAPTIONS)


@opens("lm-text/visits/a.txt", "lm-text/visits/b.txt")
def test_the_language_models_text(files):
    assert "trigram of 907 words" in output("lm", "build", "lm-text", "--output", "new.npz")


@opens("events.jsonl", "captions.txt")
def test_events_and_captions(files):
    score = json.loads(output("score", "captions.txt", "events.jsonl", "--json"))
    assert (score["words"], score["wer"], score["misses"]["drugs"]["said"]) == (15, 0, 1)


@opens(f"state/transcripts/{VISIT}.jsonl")
def test_the_transcript(files):
    folder = ["--folder", "state/transcripts"]
    assert f"{VISIT}  00:00:51    14 sentences  deleted by" in output("transcripts", "list", *folder)
    lines = output("transcripts", "show", VISIT, *folder).splitlines()
    assert lines[0] == "[00:00:01] Doctor: Good morning. What brings you in today?"
    assert lines[6:] == [
        "[00:00:31] Doctor: It should not. Take 250 [corrected] of amoxicillin 3 times a day with food.",
        "[00:00:38] Patient: Thank you. That is very clear.",
        "[00:00:47] Doctor: [typed] Zorvex",
        "[00:00:51] [the visit ended]",
    ]
    output("transcripts", "export", VISIT, "copy.html", *folder)
    copy = (files / "copy.html").read_text()
    assert '<strong class="dose">250</strong> <i>(corrected)</i>' in copy
    assert "500 mg" not in copy


@opens("state/pairings.json")
def test_the_pairings(files):
    (files / "var/lib").mkdir(parents=True)
    (files / "state").rename(files / "var/lib/telecaption")
    assert output("page", "list", "--root", files) == "Room 3 tablet\n"


@opens("state/profile.json", "clinic/dr lee.profile")
def test_a_box_starts_with_the_chosen_profile(files, virtual_card):
    config = '[capture]\ndevice = "room"\n[visit]\nstart_paused = false'
    environment = virtual_card.environment | {"TELECAPTION_CLINIC_DIR": str(files / "clinic")}
    with closing(RunningBox(files, config, environment)) as box:
        box.start()
        seconds_until(lambda: box.ask().recognition.profile)
        assert output("doctor", "--control", box.control) == "dr lee (in use)\n"
