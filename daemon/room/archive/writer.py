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
from daemon.room.archive.compaction import compact, remove_staged
from daemon.room.archive.file_format import (
    SUFFIX,
    Heading,
    Record,
    SavedEvent,
    SavedUtterance,
    SaveState,
    line_of,
)
from daemon.room.archive.recorder import CANNOT_WRITE, DELETED, RESTARTED, TranscriptRecorder
from daemon.room.archive.retention import Retention
from daemon.settings import TranscriptSettings
from models.files import ModelError, flush_to_disk, folder_locked

FOLDER_MODE, FILE_MODE = 0o750, 0o640  # set outright, since the unit's umask would shut out the group
GATHER_S, WATCH_S, SWEEP_S, STALLED_S, CLOSING_S = 0.5, 1, 600, 15, 3

Entry = tuple[TranscriptId, Record | None]  # None abandons the transcript


class ArchiveWriter:
    def __init__(self, folder: Path, rules: TranscriptSettings) -> None:
        self.rules = rules
        self._folder = folder
        self._paths: dict[TranscriptId, Path] = {}
        self._open: set[TranscriptId] = set()
        self._troubles: dict[TranscriptId, str] = {}
        self._uncompacted: set[Path] = set()  # finished files that may still hold withdrawn words
        self._busy_since: float | None = None
        self._waiting: SimpleQueue[Entry | None] = SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="transcripts", daemon=True)
        self._thread.start()

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._waiting.put(entry)

    def trouble(self, transcript: TranscriptId, now: float) -> str:
        """Why the transcript cannot go on, or "" if it can."""
        is_stalled = now - (self._busy_since or now) > STALLED_S
        return self._troubles.get(transcript, CANNOT_WRITE if is_stalled else "")

    def close(self) -> None:
        self._stop.set()
        self._waiting.put(None)
        self._thread.join(CLOSING_S)

    def _work(self) -> None:
        retention, sweep_at = Retention(self._folder), 0.0
        with suppress(OSError):
            self._uncompacted.update(self._folder.glob(f"*{SUFFIX}"))
            remove_staged(self._folder)
        while True:
            if time.monotonic() >= sweep_at:
                with suppress(OSError):
                    retention.sweep(self.rules, Moment.now())
                for path in list(self._uncompacted):
                    self._compact(path)
                sweep_at = time.monotonic() + SWEEP_S
            for transcript in [each for each in self._open if not os.path.lexists(self._paths[each])]:
                self._troubles[transcript] = DELETED
                self._open.remove(transcript)
            with suppress(Empty):
                wait_s = WATCH_S if self._open else max(0.0, sweep_at - time.monotonic())
                batch = [self._waiting.get(timeout=wait_s)]
                batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
                self._write(filter(None, batch))
                if None in batch:
                    return
                self._stop.wait(GATHER_S)

    def _write(self, entries: Iterable[Entry]) -> None:
        """Appends a batch. Of an utterance that has changed several times, only the last form is written."""
        latest: dict[TranscriptId, dict[object, Record]] = {}
        finished = set()
        for transcript, record in entries:
            if record:
                key = record.number if isinstance(record, SavedUtterance) else record
                latest.setdefault(transcript, {})[key] = record
            if record is None or (isinstance(record, SavedEvent) and record.what is SaveState.ENDED):
                finished.add(transcript)
        self._busy_since = time.monotonic()
        for transcript in latest.keys() - self._troubles.keys():  # nothing may follow a line that is torn
            try:
                self._append(transcript, latest[transcript].values())
            except OSError as error:
                is_deleted = isinstance(error, FileNotFoundError) and transcript in self._paths
                self._troubles[transcript] = DELETED if is_deleted else CANNOT_WRITE
                if not is_deleted:
                    log.error(f"The transcript cannot be written: {error.strerror}")
        self._open -= finished
        for transcript in finished & self._paths.keys():
            self._compact(self._paths[transcript])
        self._busy_since = None

    def _append(self, transcript: TranscriptId, records: Iterable[Record]) -> None:
        if transcript not in self._paths:
            self._paths[transcript] = self._new_file()
            self._open.add(transcript)
        # The lock keeps another process from compacting meanwhile, and "r+" does not recreate a deleted file.
        with folder_locked(self._folder), self._paths[transcript].open("r+b") as file:
            file.seek(0, os.SEEK_END)
            file.writelines(map(line_of, records))
            file.flush()
            os.fsync(file)

    def _compact(self, path: Path) -> None:
        """A failure is tried again at each sweep. A file with no readable heading is left to expire."""
        try:
            with suppress(FileNotFoundError, ModelError):
                compact(path)
            self._uncompacted.discard(path)
        except OSError as error:
            self._uncompacted.add(path)
            log.error(f"Withdrawn words cannot be removed from a transcript: {error.strerror}")

    def _new_file(self) -> Path:
        self._folder.mkdir(FOLDER_MODE, parents=True, exist_ok=True)
        self._folder.chmod(FOLDER_MODE)
        now = Moment.now()
        name = date_text(now.wall, "%Y-%m-%d-%H%M%S")
        paths = (self._folder / f"{name}{f'-{n}' * (n > 1)}{SUFFIX}" for n in count(1))
        path = next(each for each in paths if not (each.exists() or each in self._paths.values()))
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
        if recorder.draft and (trouble := self.writer.trouble(recorder.draft.id, now)):
            self.writer.add([(recorder.draft.id, None)])
            recorder.give_up(trouble, now)
        if recorder.is_on != self._was_on:
            self._was_on = recorder.is_on
            with suppress(OSError):
                self._flag.touch() if recorder.is_on else self._flag.unlink()

    def close(self) -> None:
        self._recorder.interrupt()
        self._recorder.end(time.monotonic())
        self.writer.add(self._recorder.entries())
        self.writer.close()
