"""What a process tells systemd and the journal. None of it may hold speech."""

import os
import sys
import time
from enum import IntEnum

from systemd.daemon import notify
from systemd.journal import send

FEED_EVERY_S = 1.0


class Priority(IntEnum):
    ERROR = 3
    NOTICE = 5
    INFO = 6


def log(message: str, priority: Priority = Priority.INFO, **fields: object) -> None:
    """To the journal if standard error leads there, with each field as TELECAPTION_NAME."""
    stream = os.fstat(2)
    if os.environ.get("JOURNAL_STREAM") != f"{stream.st_dev}:{stream.st_ino}":
        print(message, file=sys.stderr, flush=True)
        return
    named = {f"TELECAPTION_{name.upper()}": value for name, value in fields.items()}
    send(message, PRIORITY=int(priority), SYSLOG_IDENTIFIER="telecaption", **named)


def announce_ready(message: str) -> None:
    notify("READY=1")
    log(f"Ready: {message}")


class Watchdog:
    def __init__(self) -> None:
        self._fed_at, self._status = float("-inf"), ""

    def feed(self, status: str) -> None:
        """Call it from the work itself, and never from a timer."""
        if (now := time.monotonic()) - self._fed_at >= FEED_EVERY_S or status != self._status:
            self._fed_at, self._status = now, status
            notify(f"WATCHDOG=1\nSTATUS={' '.join(status.split())}")
