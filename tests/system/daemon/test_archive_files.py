import os
import random
import resource
import stat

import pytest

from daemon.common.clock import Moment
from daemon.protocol.events import Speaker
from daemon.room.archive.file_format import (
    Heading,
    SavedEvent,
    SavedUtterance,
    SavedWord,
    SaveState,
    line_of,
    read_transcript,
)
from daemon.room.archive.recorder import CANNOT_WRITE, TranscriptRecorder
from daemon.room.archive.retention import DAY_S, Retention
from daemon.room.archive.writer import Archive, ArchiveWriter
from daemon.room.visit.log import VisitLog
from daemon.settings import TranscriptSettings
from models.files import ModelError
from tests.support import assert_refused, telecaption
from tools.cli.commands.transcripts import export
from tools.lab.emulators.running_box import seconds_until

RULES, TODAY = TranscriptSettings(allowed=True, keep_days=7), 20_000 * DAY_S
RECORDS = [
    SavedUtterance(n, Speaker.DOCTOR, n, n, (SavedWord("Take"), SavedWord(f"{n} µg"), SavedWord(".")))
    for n in (1, 2)
]
ENDED = SavedEvent(3, SaveState.ENDED)


def stored(folder, began=None, name="visit.jsonl"):
    (folder / name).write_bytes(b"".join(map(line_of, [Heading(began or Moment.now(), 7), *RECORDS, ENDED])))
    return folder / name


def test_only_the_group_can_read_it_whatever_the_umask(tmp_path):
    before = os.umask(0o077)
    try:
        archive = ArchiveWriter(tmp_path / "kept", RULES)
        archive.add([(1.0, each) for each in (*RECORDS, ENDED)] + [(2.0, ENDED)])
        archive.close()
    finally:
        os.umask(before)
    paths = list((tmp_path / "kept").glob("*.jsonl"))
    assert [stat.S_IMODE(each.stat().st_mode) for each in (tmp_path / "kept", *paths)] == [
        0o750,
        0o640,
        0o640,
    ]
    assert [*RECORDS, ENDED] in [read_transcript(path).records for path in paths]


def test_a_power_cut_at_any_byte_leaves_the_lines_before_it(tmp_path):
    whole = (path := stored(tmp_path)).read_bytes()
    for length in range(whole.index(b"\n") + 1, len(whole)):
        path.write_bytes(whole[:length] + b"\0" * (length % 3))
        transcript = read_transcript(path)
        assert (transcript.records, transcript.is_whole) == (
            RECORDS[: whole[:length].count(b"\n") - 1],
            False,
        )
    path.write_bytes(whole.replace(b'"number":1', b"\0"))
    assert not read_transcript(path).is_whole
    path.write_bytes(whole.replace(b'"version":1', b'"version":2'))
    with pytest.raises(ModelError, match="version 2"):
        read_transcript(path)


def test_a_full_disk_stops_it_and_tells_the_doctor(tmp_path):
    keeper = TranscriptRecorder()
    clerk = Archive(keeper, ArchiveWriter(tmp_path, RULES), tmp_path / "flag", 0)
    keeper.arrange(RULES, 0)
    keeper.switch(True, 0)
    keeper.follow(VisitLog(), 0, is_live=True, is_told=True)
    clerk.turn(0)
    seconds_until(lambda: any(b"resumed" in path.read_bytes() for path in tmp_path.glob("*.jsonl")))
    [path] = tmp_path.glob("*.jsonl")
    path.unlink()
    path.symlink_to("/dev/full")
    keeper.follow(VisitLog(), 1, is_live=False, is_told=True)
    seconds_until(lambda: clerk.turn(1) or not keeper.is_on)
    assert (keeper.news(1), keeper.warning, keeper.wanted) == (CANNOT_WRITE, CANNOT_WRITE, None)
    clerk.close()


@pytest.mark.parametrize(
    ("began_day", "sweeps"),  # each is a day by the clock, a boot, and its days of running; the last deletes
    [
        pytest.param(0, [(6.9, "a", 6.9), (7, "a", 7)], id="running"),
        pytest.param(0, [(6, "b", 0), (8, "c", 0)], id="switched off"),
        pytest.param(0, [(0, "b", 0), (9, "b", 0.01)], id="stale at boot, and then set"),
        pytest.param(0, [(-20_000, "b", 0), (1, "b", 0.01), (7, "c", 0)], id="1970 at boot"),
        pytest.param(-20_000, [(0, "a", 0.01), (6, "b", 0), (7, "b", 1)], id="1970 during the visit"),
        pytest.param(900, [(900, "a", 3), (0, "b", 3), (0, "c", 1)], id="never right"),
    ],
)
def test_it_goes_on_time_whatever_the_clock_does(tmp_path, began_day, sweeps):
    path, kept = stored(tmp_path, Moment(TODAY + began_day * DAY_S, "a", 0)), []
    for day, boot, running in sweeps:
        Retention(tmp_path).sweep(TranscriptSettings(), Moment(TODAY + day * DAY_S, boot, running * DAY_S))
        kept.append(path.exists())
    assert kept == [True] * (len(sweeps) - 1) + [False]


@pytest.mark.parametrize(("rules", "is_kept"), [({}, True), ({"allowed": False, "keep_days": 7}, False)])
def test_a_lower_limit_holds_once_they_are_forbidden_but_the_default_does_not(tmp_path, rules, is_kept):
    (path := tmp_path / "visit.jsonl").write_bytes(line_of(Heading(Moment(TODAY, "a", 0), 30)))
    Retention(tmp_path).sweep(TranscriptSettings(**rules), Moment(TODAY + 8 * DAY_S, "b", 0))
    assert path.exists() == is_kept


@pytest.mark.parametrize("seed", range(20))
def test_with_any_clock_it_never_outlasts_its_days_of_running(tmp_path, seed):
    rng, paths = random.Random(seed), [stored(tmp_path, Moment(TODAY, "first", 0)), tmp_path / "torn.jsonl"]
    paths[1].write_text('{"beg')
    days = rng.choice([2, 7, 30])
    for boot in range(days + 1):
        now = Moment(TODAY - rng.uniform(0, 999) * DAY_S * boot, str(boot), DAY_S)
        Retention(tmp_path).sweep(TranscriptSettings(allowed=True, keep_days=days), now)
        assert boot + 1 < min(days, 7) or not paths[0].exists()
    assert not paths[1].exists()


def test_the_commands(tmp_path):
    def transcripts(*arguments):
        return telecaption("transcripts", *arguments, "--folder", tmp_path)

    path, copy = stored(tmp_path), tmp_path / "copy.HTML"
    (tmp_path / "torn.jsonl").touch()
    assert "2 sentences" in (listed := transcripts("list").stdout)
    assert "torn.jsonl is damaged" in listed
    assert transcripts("export", "visit", copy).returncode == 0
    assert ("2 µg" in copy.read_text(), stat.S_IMODE(copy.stat().st_mode)) == (True, 0o600)
    assert_refused(transcripts("export", "visit", copy), "is already there")
    assert_refused(transcripts("delete", "visit", "other"), "there is no transcript 'other'")
    assert (transcripts("delete", "visit").returncode, path.exists()) == (0, False)


def test_a_full_disk_leaves_no_part_of_a_copy(tmp_path):
    stored(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            export("visit", tmp_path / "copy.html", tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not (tmp_path / "copy.html").exists()
