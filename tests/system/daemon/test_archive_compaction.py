"""A finished transcript's file holds only its final words."""

import os
import signal
import subprocess
import sys

import pytest

from daemon.common.clock import Moment
from daemon.protocol.events import Speaker
from daemon.room.archive.compaction import compact
from daemon.room.archive.file_format import (
    Fate,
    Heading,
    SavedEvent,
    SavedUtterance,
    SavedWord,
    SaveState,
    line_of,
    read_transcript,
)
from daemon.room.archive.recorder import DELETED, TranscriptRecorder
from daemon.room.archive.writer import Archive, ArchiveWriter
from daemon.room.visit.log import VisitLog
from daemon.settings import TranscriptSettings
from tools.lab.emulators.running_box import seconds_until

RULES, ENDED = TranscriptSettings(allowed=True), SavedEvent(9, SaveState.ENDED)


def said(number, text, fate=Fate.TOLD, speaker=Speaker.DOCTOR):
    return SavedUtterance(number, speaker, number, number, (SavedWord(text),) if text else (), fate)


FIRST = [said(1, "wrong dose"), said(2, "wrong drug")]
FINAL = [said(1, "40 mg"), said(2, "", Fate.WITHDRAWN)]


def stored(folder, tail=b""):
    lines = map(line_of, [Heading(Moment.now(), 7), *FIRST, *FINAL])
    (path := folder / "visit.jsonl").write_bytes(b"".join(lines) + tail)
    return path


def written(folder):
    return b"".join(path.read_bytes() for path in folder.glob("*.jsonl"))


@pytest.mark.parametrize("ending", [ENDED, None])
def test_the_end_removes_earlier_words_and_the_patients_last_may_follow(tmp_path, ending):
    writer, last = ArchiveWriter(tmp_path, RULES), said(3, "Thanks", speaker=Speaker.PATIENT)
    writer.add((1, each) for each in FIRST)
    seconds_until(lambda: b"wrong" in written(tmp_path))
    writer.add((1, each) for each in (*FINAL, ending))
    seconds_until(lambda: b"wrong" not in written(tmp_path))
    writer.add([(1, last)])
    writer.close()
    visit = read_transcript(*tmp_path.glob("*.jsonl"))
    assert (visit.records[:3], visit.is_whole) == ([*FINAL, last], bool(ending))


@pytest.mark.parametrize("tail", [b"", b'{"wrong', line_of(ENDED), b"wrong\0\n" + line_of(ENDED)])
def test_a_start_compacts_old_files_and_they_read_as_before(tmp_path, tail):
    (path := stored(tmp_path, tail)).chmod(0o604)
    if not os.getuid():
        os.chown(path, 12, 34)
    (tmp_path / "killed.staged").write_text("words")
    before, old = read_transcript(path), path.stat()
    ArchiveWriter(tmp_path, RULES).close()
    assert (read_transcript(path), b"wrong" in path.read_bytes()) == (before, False)
    new = path.stat()
    assert (new.st_mode, new.st_uid, new.st_gid) == (old.st_mode, old.st_uid, old.st_gid)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["ages.json", path.name]


def test_a_file_deleted_during_its_rewrite_stays_deleted(tmp_path, monkeypatch):
    path = stored(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda _: path.unlink())
    with pytest.raises(FileNotFoundError):
        compact(path)
    assert not list(tmp_path.iterdir())


def test_a_kill_during_a_rewrite_leaves_only_the_old_file(tmp_path):
    before = (path := stored(tmp_path)).read_bytes()
    script = (
        "import os, pathlib, sys; from daemon.room.archive.compaction import compact;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); compact(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == -signal.SIGKILL
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("is_live", [True, False])  # a pause makes the writer append
def test_deleting_an_open_transcript_tells_the_doctor_so(tmp_path, is_live):
    recorder = TranscriptRecorder()
    archive = Archive(recorder, ArchiveWriter(tmp_path, RULES), tmp_path / "flag", 0)
    recorder.arrange(RULES, 0)
    recorder.switch(True, 0)
    recorder.follow(VisitLog(), 0, is_live=True, is_told=True)
    archive.turn(0)
    seconds_until(lambda: b"resumed" in written(tmp_path))
    next(tmp_path.glob("*.jsonl")).unlink()
    recorder.follow(VisitLog(), 1, is_live=is_live, is_told=True)
    seconds_until(lambda: archive.turn(1) or not recorder.is_on)
    assert (recorder.news(1), recorder.warning, len(DELETED) <= 42) == (DELETED, DELETED, True)
    archive.close()
    assert not written(tmp_path)


def test_a_record_as_release_0_5_1_wrote_it_survives(tmp_path):
    part = b'{"text":"Rest","is_vital":false,"is_doubtful":false,"is_corrected":false}'
    line = b'{"number":3,"speaker":"doctor","start":3,"end":3,"parts":[%s],"fate":"told","is_typed":false,'
    compact(path := stored(tmp_path, line % part + b'"type":"said"}\n'))
    assert read_transcript(path).records == [*FINAL, said(3, "Rest")]
