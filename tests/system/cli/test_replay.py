import json
import os
import subprocess

import pytest
import soundfile
import soxr

from daemon.asr.loader import KNOWN_CLIP
from daemon.asr.timing import RATE
from tests.support import DEMO, GREETING, GREETING_WORDS, assert_refused, telecaption, words_of
from tools.lab.emulators.running_box import TELECAPTION


def word_events(path):
    return [event for event in map(json.loads, path.read_text().splitlines()) if event["type"] == "word"]


def test_replay_is_repeatable_and_writes_private_events(greeting, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    result = telecaption("replay", greeting, "--events", first)
    telecaption("replay", greeting, "--events", second, "--threads", 1)
    assert (result.returncode, words_of(result.stdout), result.stderr) == (0, GREETING_WORDS, "")
    assert first.read_text() == second.read_text()
    assert words_of(" ".join(word["text"] for word in word_events(first))) == GREETING_WORDS
    assert set(word_events(first)[0]) == set(
        "type text start end shown confidence corrects stake doubtful rivals replaces".split()
    )
    assert all(0 < event["confidence"] <= 1 for event in word_events(first))
    assert first.stat().st_mode & 0o077 == 0


def test_realtime_shows_words_by_the_clock(greeting, tmp_path):
    result = telecaption("replay", greeting, "--realtime", "--events", tmp_path / "out.jsonl")
    assert words_of(result.stdout) == GREETING_WORDS
    assert all(word["shown"] > word["start"] for word in word_events(tmp_path / "out.jsonl"))


def test_channels_rate_and_rule_can_all_differ(tmp_path):
    soundfile.write(tmp_path / "a.flac", soxr.resample(GREETING[:, [1, 1, 0]], RATE, 44_100), 44_100)
    result = telecaption(
        "replay", tmp_path / "a.flac", "--lapel-channel=2", "--line-channel=0", "--separation=energy"
    )
    assert words_of(result.stdout) == GREETING_WORDS


def test_a_mono_file_is_the_lapel_and_the_command_says_so(tmp_path):
    soundfile.write(tmp_path / "a.mp3", GREETING[:, 0], RATE)
    result = telecaption("replay", tmp_path / "a.mp3")
    assert words_of(result.stdout) == GREETING_WORDS
    assert "mono" in result.stderr


@pytest.mark.parametrize(
    ("content", "reason"),
    [(None, "does not exist"), (b"", "is empty"), (b"start\tend\n" * 99, "not WAV"), ("holed", "damaged")],
)
def test_a_bad_file_gets_one_line_and_spares_the_event_file(content, reason, greeting, tmp_path):
    path, events = tmp_path / "bad.wav", tmp_path / "earlier.jsonl"
    events.write_text("earlier")
    if content == "holed":
        whole = KNOWN_CLIP.read_bytes()
        content = whole[:15_000] + whole[16_000:]
    if content is not None:
        path.write_bytes(content)
    assert_refused(telecaption("replay", path, "--events", events), reason)
    assert events.read_text() == "earlier"


def test_an_interrupted_recording_is_captioned_with_a_warning(greeting, tmp_path):
    (tmp_path / "cut.wav").write_bytes(greeting.read_bytes()[:50_000])
    result = telecaption("replay", tmp_path / "cut.wav")
    assert result.returncode == 0
    assert "cut.wav may be truncated" in result.stderr


def test_bad_options_get_one_line(greeting, tmp_path):
    assert_refused(telecaption("replay", greeting, "--events", greeting), "would overwrite")
    assert_refused(telecaption("replay", greeting, "--events", tmp_path / "no/out"), "No such file")
    assert_refused(telecaption("replay", greeting, "--line-channel", 2), "only channels 0 to 1")
    assert_refused(telecaption("replay", greeting, "--line-channel", 0), "both 0")
    assert_refused(telecaption("replay", greeting, "--model-dir", tmp_path), "telecaption models fetch")
    assert_refused(telecaption("replay", greeting, "--lm", greeting), "not a whole language model")


def test_captioning_opens_no_socket_leaves_no_file_and_cannot_dump_core(store, tmp_path):
    home, trace, sound = tmp_path / "home", tmp_path / "trace", tmp_path / "a.wav"
    home.mkdir()
    soundfile.write(sound, DEMO[: 9 * RATE], RATE)
    # Not the test's own environment, where CI=true may have turned a library's telemetry off.
    environment = {"HOME": home, "TMPDIR": home, "PATH": os.defpath, "TELECAPTION_MODEL_DIR": store.home}
    command = ["strace", "-f", "-o", trace, "-e", "trace=socket,prctl", TELECAPTION, "replay", sound]
    assert words_of(subprocess.check_output(command, env=environment, cwd=home, text=True)) == GREETING_WORDS
    assert "PR_SET_DUMPABLE" in trace.read_text()
    assert "socket(" not in trace.read_text()
    assert not list(home.iterdir())


def test_a_full_disk_is_reported_but_does_not_stop_the_captions(greeting):
    result = telecaption("replay", greeting, "--events", "/dev/full")
    assert (result.returncode, words_of(result.stdout)) == (1, GREETING_WORDS)
    assert result.stderr == "telecaption: /dev/full is incomplete: No space left on device\n"


def test_a_reader_that_leaves_ends_it_quietly(greeting):
    command = [TELECAPTION, "replay", greeting, "--realtime"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
