"""Joins the room's keeper to the disk."""

import time
from contextlib import suppress
from pathlib import Path

from daemon.room.archive.recorder import CANNOT_WRITE, RESTARTED, TranscriptRecorder
from daemon.room.archive.writer import ArchiveWriter


class Clerk:
    """A restarted room cannot know who is there, so it saves nothing. `flag` lets it tell the doctor so."""

    def __init__(self, keeper: TranscriptRecorder, archive: ArchiveWriter, flag: Path, now: float) -> None:
        self.archive = archive
        self._keeper, self._flag, self._was_on = keeper, flag, flag.exists()
        if self._was_on:
            keeper.give_up(RESTARTED, now)

    def turn(self, now: float) -> None:
        keeper = self._keeper
        self.archive.add(keeper.entries())
        if keeper.draft and self.archive.has_failed(keeper.draft.began, now):
            keeper.give_up(CANNOT_WRITE, now)
        if keeper.is_on != self._was_on:
            self._was_on = keeper.is_on
            with suppress(OSError):
                self._flag.touch() if keeper.is_on else self._flag.unlink()

    def close(self) -> None:
        self._keeper.interrupt()
        self._keeper.end(time.monotonic())
        self.archive.add(self._keeper.entries())
        self.archive.close()
