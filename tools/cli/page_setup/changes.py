"""Changes to a box's files, which all take effect or are all taken back."""

import os
import signal
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from daemon.common.errors import REFUSALS
from models.files import written_whole


class Changes:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def remember(self, path: Path) -> None:
        """Note a file's present state, so that any later change to it can be undone."""
        if path.exists():
            old = path.stat()
            self._undo.callback(
                _put, path, path.read_bytes(), stat.S_IMODE(old.st_mode), old.st_uid, old.st_gid
            )
        else:
            self._undo.callback(path.unlink, missing_ok=True)

    def write(self, path: Path, content: bytes, mode: int = 0o644, group: int = -1) -> None:
        if not path.parent.exists():
            path.parent.mkdir()
            self._undo.callback(path.parent.rmdir)
            path.parent.chmod(0o755)
        self.remember(path)
        _put(path, content, mode, -1, group)

    def remove(self, path: Path) -> None:
        self.remember(path)
        path.unlink(missing_ok=True)

    def let_group_write(self, folder: Path, *, may: bool) -> None:
        if folder.exists():
            mode = stat.S_IMODE(folder.stat().st_mode)
            folder.chmod(mode | stat.S_IWGRP if may else mode & ~stat.S_IWGRP)
            self._undo.callback(folder.chmod, mode)


@contextmanager
def all_or_nothing(restart: Callable[[], None]) -> Iterator[Changes]:
    """Restart after the block's changes. If that fails, undo them and restart again."""
    with ExitStack() as signals, ExitStack() as recovery, ExitStack() as undo:
        for each in (signal.SIGHUP, signal.SIGTERM):  # a dropped SSH session must undo the changes too
            signals.callback(signal.signal, each, signal.signal(each, signal.default_int_handler))
        yield Changes(undo)
        recovery.callback(_try, restart)
        restart()
        undo.pop_all()
        recovery.pop_all()


def _try(restart: Callable[[], None]) -> None:
    with suppress(*REFUSALS):  # the user needs the first failure, not this one
        restart()


def _put(path: Path, content: bytes, mode: int, user: int, group: int) -> None:
    with written_whole(path) as draft:  # the draft's folder is private, so a key is never exposed
        draft.write_bytes(content)
        os.chown(draft, user, group)
        draft.chmod(mode)
