"""Writes and deletes transcripts on a thread of its own, so that a slow disk cannot hold up the room."""

import os
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue

from daemon.common.clock import Moment, date_text
from daemon.common.systemd import log
from daemon.protocol.ids import TranscriptId
from daemon.room.archive.file_format import SUFFIX, Heading, Record, SavedUtterance, line_of
from daemon.room.archive.recorder import CANNOT_WRITE, RESTARTED, TranscriptRecorder
from daemon.room.archive.retention import Retention
from daemon.settings import TranscriptSettings
from models.files import flush_to_disk

FOLDER_MODE, FILE_MODE = 0o750, 0o640  # set outright, since the unit's umask would shut out the group
GATHER_S, SWEEP_S, STALLED_S, CLOSING_S = 0.5, 600, 15, 3

Entry = tuple[TranscriptId, Record]


class ArchiveWriter:
    def __init__(self, folder: Path, rules: TranscriptSettings) -> None:
        self.rules = rules
        self._folder = folder
        self._paths: dict[TranscriptId, Path] = {}
        self._failed: set[TranscriptId] = set()
        self._busy_since: float | None = None
        self._waiting: SimpleQueue[Entry | None] = SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="transcripts", daemon=True)
        self._thread.start()

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._waiting.put(entry)

    def has_failed(self, transcript: TranscriptId, now: float) -> bool:
        return transcript in self._failed or now - (self._busy_since or now) > STALLED_S

    def close(self) -> None:
        self._stop.set()
        self._waiting.put(None)
        self._thread.join(CLOSING_S)

    def _work(self) -> None:
        retention, sweep_at = Retention(self._folder), 0.0
        while True:
            if time.monotonic() >= sweep_at:
                with suppress(OSError):
                    retention.sweep(self.rules, Moment.now())
                sweep_at = time.monotonic() + SWEEP_S
            with suppress(Empty):
                batch = [self._waiting.get(timeout=max(0.0, sweep_at - time.monotonic()))]
                batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
                self._write(filter(None, batch))
                if None in batch:
                    return
                self._stop.wait(GATHER_S)

    def _write(self, entries: Iterable[Entry]) -> None:
        """Appends a batch. Of an utterance that has changed several times, only the last form is written."""
        latest: dict[TranscriptId, dict[object, Record]] = {}
        for transcript, record in entries:
            key = record.number if isinstance(record, SavedUtterance) else record
            latest.setdefault(transcript, {})[key] = record
        self._busy_since = time.monotonic()
        for transcript in latest.keys() - self._failed:  # nothing may follow a line that is torn
            try:
                if transcript not in self._paths:
                    self._paths[transcript] = self._new_file()
                with self._paths[transcript].open("r+b") as file:  # "r+" does not recreate a deleted file
                    file.seek(0, os.SEEK_END)
                    file.writelines(map(line_of, latest[transcript].values()))
                    file.flush()
                    os.fsync(file)
            except OSError as error:
                self._failed.add(transcript)
                log.error(f"The transcript cannot be written: {error.strerror}")
        self._busy_since = None

    def _new_file(self) -> Path:
        self._folder.mkdir(FOLDER_MODE, parents=True, exist_ok=True)
        self._folder.chmod(FOLDER_MODE)
        now = Moment.now()
        name = date_text(now.wall, "%Y-%m-%d-%H%M%S")
        paths = (self._folder / f"{name}{f'-{n}' * (n > 1)}{SUFFIX}" for n in count(1))
        path = next(each for each in paths if not each.exists())
        path.touch(FILE_MODE, exist_ok=False)
        path.chmod(FILE_MODE)
        path.write_bytes(line_of(Heading(now, self.rules.keep_days)))
        flush_to_disk(self._folder)
        flush_to_disk(self._folder.parent)
        return path


class Archive:
    """Joins the recorder to the writer.

    A restarted room cannot know who is there, so it saves nothing. If the file `flag` exists, a
    transcript was on before the restart, and the doctor is told that it has stopped.
    """

    def __init__(self, recorder: TranscriptRecorder, writer: ArchiveWriter, flag: Path, now: float) -> None:
        self.writer = writer
        self._recorder, self._flag, self._was_on = recorder, flag, flag.exists()
        if self._was_on:
            recorder.give_up(RESTARTED, now)

    def turn(self, now: float) -> None:
        recorder = self._recorder
        self.writer.add(recorder.entries())
        if recorder.draft and self.writer.has_failed(recorder.draft.id, now):
            recorder.give_up(CANNOT_WRITE, now)
        if recorder.is_on != self._was_on:
            self._was_on = recorder.is_on
            with suppress(OSError):
                self._flag.touch() if recorder.is_on else self._flag.unlink()

    def close(self) -> None:
        self._recorder.interrupt()
        self._recorder.end(time.monotonic())
        self.writer.add(self._recorder.entries())
        self.writer.close()
