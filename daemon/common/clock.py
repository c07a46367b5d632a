"""The one place where a box reads the wall clock: to name a transcript, and to know when it is due to go."""

import time
from dataclasses import dataclass
from pathlib import Path

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
NEVER = float("-inf")


@dataclass(frozen=True)
class Moment:
    wall: float  # the wall clock may be wrong, or jump
    boot: str
    uptime: float

    @classmethod
    def now(cls) -> "Moment":
        return cls(time.time(), BOOT_ID.read_text().strip(), time.monotonic())


def date_text(wall: float, layout: str) -> str:
    return time.strftime(layout, time.localtime(wall))
