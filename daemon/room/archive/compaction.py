"""Rewrites a transcript with only its final records, so that withdrawn and corrected words leave the file."""

import os
import stat
from pathlib import Path

from daemon.room.archive.file_format import bytes_of, read_transcript
from models.files import PRIVATE, flush_to_disk, folder_locked

STAGED_SUFFIX = ".staged"


def compact(path: Path) -> None:
    """Replaces the file atomically. Raises FileNotFoundError sooner than bring back a deleted one."""
    with folder_locked(path.parent):
        final, old = bytes_of(read_transcript(path)), path.stat()
        if final == path.read_bytes():
            return
        # The new file has no name until it is complete, so a kill while it is written leaves nothing.
        with os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, PRIVATE), "wb") as file:
            new = os.fstat(descriptor := file.fileno())
            if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):  # the unit forbids even a needless chown
                os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
            file.write(final)
            file.flush()
            os.fsync(descriptor)
            staged = path.with_suffix(STAGED_SUFFIX)
            try:
                # Python follows the link in /proc only if it is given a `src_dir_fd`, which is then ignored.
                os.link(f"/proc/self/fd/{descriptor}", staged, src_dir_fd=descriptor)
                path.stat()  # `rm` takes no lock, and may have deleted the file meanwhile
                staged.replace(path)
            finally:
                staged.unlink(missing_ok=True)
        flush_to_disk(path.parent)


def remove_staged(folder: Path) -> None:
    """Deletes any copy left by a kill in the instant between its getting a name and replacing its file."""
    with folder_locked(folder):
        for path in folder.glob(f"*{STAGED_SUFFIX}"):
            path.unlink()


def delete_transcript(path: Path) -> None:
    """Waits for any rewrite, which could otherwise put the file back."""
    with folder_locked(path.parent):
        path.unlink()
        path.with_suffix(STAGED_SUFFIX).unlink(missing_ok=True)
