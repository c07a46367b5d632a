"""Where models and state are kept, and safe ways to write files. It loads no numpy, so it imports quickly."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SHIPPED = Path(__file__).parent / "data"
PRIVATE = 0o600  # the mode of a file that holds speech or secrets


class ModelError(Exception):
    """A model is missing, damaged or cannot be made. The message is one line for the user."""


def data_home() -> Path:
    usual = os.path.expanduser("~/.local/share")  # noqa: PTH111 - Path's fails for a service with no home
    return Path(os.environ.get("XDG_DATA_HOME") or usual) / "telecaption"


def state_home() -> Path:
    """The folder that systemd gives a service, or else the user's own."""
    return Path(os.environ.get("STATE_DIRECTORY") or data_home())


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def written_whole(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield a draft to write, which replaces `path` only if the block finishes. A `mode` pre-creates it."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder) / path.name
        if mode is not None:
            draft.touch(mode)
        yield draft
        flush_to_disk(draft)
        draft.replace(path)


@contextmanager
def folder_locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """Excludes other processes. Unless it may `wait`, it raises BlockingIOError if one holds the lock.

    The lock is on the folder itself, because a lock file that root made would shut the service's user out.
    """
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def for_its_owner(path: str, flags: int) -> int:
    """An `opener` for a file that holds speech."""
    return os.open(path, flags, PRIVATE)


def save_new_privately(path: Path, text: str) -> None:
    """Raises FileExistsError sooner than replace a file, and leaves no part that could pass for the whole."""
    file = open(path, "x", encoding="utf-8", opener=for_its_owner)  # noqa: SIM115 - closing can fail too
    try:
        with file:
            file.write(text)
        flush_to_disk(path)
    except BaseException:
        path.unlink()
        raise
