"""What the room keeps across a restart. A write never holds it up, and a failed one does not stop it."""

import json
import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter
from systemd.daemon import listen_fds, notify

from daemon.common.clock import BOOT_ID
from daemon.common.systemd import log
from daemon.protocol.commands import Hold
from daemon.room.room import RoomSnapshot
from models.files import written_whole

RENEW_S, LIVE_FOR_S = 10, 60  # after longer than that, the patient may have gone
PROFILE_VERSION, SNAPSHOT_VERSION = 1, 1
SNAPSHOT_JSON = TypeAdapter(RoomSnapshot)


class PersistedPause:
    """Whether the box was paused, for this boot only. Times are those of the monotonic clock."""

    def __init__(self, path: Path) -> None:
        self._path, self._boot = path, BOOT_ID.read_text().strip()
        self._kept: tuple[bool, float] | None = None

    def recall(self, now: float) -> bool | None:
        with suppress(OSError, ValueError):
            boot, state, at = self._path.read_text().split()
            if boot == self._boot:
                return state != "live" or now - float(at) > LIVE_FOR_S
        return None

    def keep(self, is_paused: bool, now: float) -> None:
        if self._kept and self._kept[0] == is_paused and (is_paused or now - self._kept[1] < RENEW_S):
            return
        self._kept = is_paused, now
        with suppress(OSError):  # the file is emptied first, so a full disk cannot leave "live" standing
            self._path.write_text(f"{self._boot} {'paused' if is_paused else 'live'} {now}")


class PersistedHold:
    """The doctor's choice of hold, and whether text was held, for this boot only. It holds no speech."""

    def __init__(self, path: Path) -> None:
        self._path, self._boot = path, BOOT_ID.read_text().strip()
        self.hold: Hold | None = None
        self.has_held = False
        with suppress(OSError, ValueError):
            boot, hold, held = path.read_text().split()
            if boot == self._boot:
                self.hold, self.has_held = None if hold == "usual" else Hold(hold), held == "held"

    def keep(self, hold: Hold | None, *, has_held: bool) -> None:
        if (hold, has_held) != (self.hold, self.has_held):
            self.hold, self.has_held = hold, has_held
            with suppress(OSError):
                (draft := self._path.with_suffix(".new")).write_text(
                    f"{self._boot} {hold or 'usual'} {'held' if has_held else 'none'}"
                )
                draft.replace(self._path)


class PersistedVisit:
    """The visit's latest text, in a memory file that systemd keeps open while the process restarts."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._kept: tuple[object, ...] = ()

    @classmethod
    def in_descriptor_store(cls) -> "PersistedVisit":
        if stored := listen_fds():
            return cls(stored[0])
        descriptor = os.memfd_create("visit")
        notify("FDSTORE=1\nFDNAME=visit", fds=[descriptor])
        return cls(descriptor)

    def recall(self) -> RoomSnapshot | None:
        """None if nothing is there, or if a kill tore the last write."""
        heading, _, body = os.pread(self._descriptor, os.fstat(self._descriptor).st_size, 0).partition(b"\n")
        with suppress(ValueError):
            return SNAPSHOT_JSON.validate_json(body) if heading == _heading_of(body) else None
        return None

    def keep(self, snapshot: RoomSnapshot) -> None:
        if (state := (snapshot.log.visit, snapshot.log.version, snapshot.answers)) != self._kept:
            self._kept, body = state, SNAPSHOT_JSON.dump_json(snapshot)
            with suppress(OSError):  # it is emptied first, so that text that was dropped cannot come back
                os.ftruncate(self._descriptor, 0)
                os.pwrite(self._descriptor, _heading_of(body) + b"\n" + body, 0)


def _heading_of(body: bytes) -> bytes:
    return b"%d %d" % (SNAPSHOT_VERSION, zlib.crc32(body))


class PersistedProfile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.name: str | None = None
        self._writer = ThreadPoolExecutor(1, "profile")  # a flush to disk can take seconds
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(path.read_text())
            self.name = str(stored["profile"]) if stored["version"] == PROFILE_VERSION else None

    def keep(self, name: str | None) -> None:
        if name != self.name:
            self.name = name
            self._writer.submit(self._write, name)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, name: str | None) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(self._path) as draft:
                draft.write_text(json.dumps({"version": PROFILE_VERSION, "profile": name}))
        except OSError as error:
            log.error(f"The choice of profile will not outlast a restart: {error.strerror}")
