"""What a process tells systemd and the journal. None of it may hold speech."""

import logging
import os
import time
from functools import cache

from systemd.daemon import notify
from systemd.journal import LOG_NOTICE, JournalHandler

NOTICE = logging.INFO + 5  # who did what to the box, for an audit
FEED_EVERY_S = 1.0

log = logging.getLogger("telecaption")


class _Journal(JournalHandler):  # type: ignore[misc]
    @staticmethod
    def map_priority(level: int) -> int:
        return LOG_NOTICE if level == NOTICE else JournalHandler.map_priority(level)


@cache
def start_logging() -> None:
    """Logs to the journal if standard error leads there, and otherwise to standard error."""
    stream = os.fstat(2)
    is_journal = os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
    log.addHandler(_Journal(SYSLOG_IDENTIFIER="telecaption") if is_journal else logging.StreamHandler())
    log.setLevel(logging.INFO)


def fields(**values: object) -> dict[str, object]:
    """Returns a log call's `extra`, with each value as a journal field named TELECAPTION_NAME."""
    return {f"TELECAPTION_{name.upper()}": value for name, value in values.items()}


def announce_ready(message: str) -> None:
    notify("READY=1")
    log.info(f"Ready: {message}")


class Watchdog:
    def __init__(self) -> None:
        self._fed_at, self._status = float("-inf"), ""

    def feed(self, status: str) -> None:
        """Tells systemd of progress. Call it from the work itself, since a timer would hide a hang."""
        if (now := time.monotonic()) - self._fed_at >= FEED_EVERY_S or status != self._status:
            self._fed_at, self._status = now, status
            notify(f"WATCHDOG=1\nSTATUS={' '.join(status.split())}")
