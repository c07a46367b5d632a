import io
import json
import re
import subprocess

import pytest

from daemon.protocol.events import Word
from daemon.room.captions.screens import timed_frames
from daemon.settings import ReadingSettings
from hw.encoder import cea608
from hw.encoder.scc import write_scc
from tests.support import DOCTOR_SAYS, assert_refused, needs_shared, telecaption, words_of
from tests.support.decoders import by_ffmpeg, by_ttconv, cues_in
from tools.cli.commands.demo import CONSULTATION
from tools.lab.measure.yardstick import SHARED


def rolled_words(srt):
    """Each of a roll-up's cues adds its last row."""
    cues = cues_in(srt)
    assert max(len(row) for cue in cues for row in cue) <= 32
    return words_of(" ".join(cue[-1] for cue in cues))


def test_every_kind_of_file_has_the_words_of_the_events(tmp_path):
    video, events = tmp_path / "in.mkv", tmp_path / "events"
    subprocess.run([*"ffmpeg -v error -f lavfi -i color=gray:640x360:5:d=2".split(), video], check=True)
    files = {kind: tmp_path / f"out.{kind}" for kind in ("scc", "SRT", "vtt", "txt", "mp4")}
    outputs = (f"--output={path}" for path in files.values())
    result = telecaption("replay", CONSULTATION, *outputs, "--video", video, "--events", events)
    assert (result.returncode, result.stderr) == (0, "")
    assert all(path.stat().st_mode & 0o077 == 0 for path in files.values())
    logged = (json.loads(line).get("text", "") for line in events.read_text().splitlines())
    assert words_of(" ".join(logged)) == words_of(files["txt"].read_text()) == DOCTOR_SAYS
    for decode in (by_ffmpeg, by_ttconv):
        assert rolled_words(decode(files["scc"].read_text())) == DOCTOR_SAYS
    for kind in ("SRT", "vtt"):
        srt = subprocess.check_output(
            ["ffmpeg", "-v", "error", "-i", files[kind], "-f", "srt", "-"], text=True
        )
        assert words_of(" ".join(row for cue in cues_in(srt) for row in cue)) == DOCTOR_SAYS
    still = subprocess.check_output(
        ["ffmpeg", "-i", files["mp4"], *"-v error -ss 40 -frames 1 -f apng -".split()]
    )
    assert b"500 mg" in subprocess.check_output(["tesseract", "-", "-"], input=still)


@needs_shared
@pytest.mark.parametrize("decode", [by_ffmpeg, by_ttconv])
def test_a_whole_interview_survives_cea_608(decode):
    rows = [line.split("\t") for line in (SHARED / "corpus/dev/RES0009.tsv").read_text().splitlines()[1:]]
    words = [Word(re.sub("’", "'", text), 0, 0, float(start)) for start, _, _, text in rows]
    scc = io.StringIO()
    write_scc(timed_frames(words, cea608.layout(3), ReadingSettings()), scc)
    assert rolled_words(decode(scc.getvalue())) == words_of(" ".join(word.text for word in words))


def test_an_output_that_cannot_be_made_is_refused_at_once(greeting, tmp_path):
    def refused(reason, *arguments):
        assert_refused(telecaption("replay", greeting, "--model-dir", tmp_path / "none", *arguments), reason)

    refused("must end in", "--output", tmp_path / "a.doc")
    refused("cannot write", "--output", tmp_path / "absent/a.srt")
    refused("only go together", "--output", tmp_path / "a.mp4")
    refused("would overwrite", "--output", tmp_path / "a.mp4", "--video", tmp_path / "a.mp4")
    refused("would overwrite", "--output", tmp_path / "a.txt", "--events", tmp_path / "a.txt")
    refused("greeting.wav", "--output", tmp_path / "a.mp4", "--video", greeting)
    assert list(tmp_path.iterdir()) == [greeting]
