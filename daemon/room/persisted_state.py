"""Stores the pause and the chosen profile across a restart. A failed write does not stop the room."""

import json
from contextlib import suppress
from pathlib import Path

from daemon.common.clock import BOOT_ID
from daemon.common.systemd import log
from models.files import written_whole

RENEW_S, LIVE_FOR_S = 10, 60  # after longer than that, the patient may have gone
PROFILE_VERSION = 1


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


class PersistedProfile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.name: str | None = None
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(path.read_text())
            self.name = str(stored["profile"]) if stored["version"] == PROFILE_VERSION else None

    def keep(self, name: str | None) -> None:
        if name == self.name:
            return
        self.name = name
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(self._path) as draft:
                draft.write_text(json.dumps({"version": PROFILE_VERSION, "profile": name}))
        except OSError as error:
            log.error(f"The choice of profile will not outlast a restart: {error.strerror}")
