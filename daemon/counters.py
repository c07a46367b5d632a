"""One line in the journal every few minutes."""

import os
import time

from daemon.events import Word
from daemon.link import Pulse
from daemon.memory import memory_mb
from daemon.supervision import Priority, log

EVERY_S = 300


class Counters:
    def __init__(self) -> None:
        self._since, self._busy_before = time.monotonic(), time.process_time()
        self._words, self._worst_lag_s = 0, 0.0

    def add(self, pulse: Pulse) -> None:
        self._words += sum(isinstance(event, Word) for event in pulse.events)
        self._worst_lag_s = max(self._worst_lag_s, pulse.health.lag_s)
        if (seconds := pulse.sent - self._since) < EVERY_S:
            return
        counters = {
            "words": self._words,
            "worst_lag_s": round(self._worst_lag_s, 1),
            "gaps": pulse.health.gaps,
            "cores": round((time.process_time() - self._busy_before) / seconds, 2),
            "memory_mb": round(memory_mb(os.getpid())),
        }
        log(" ".join(f"{name}={value}" for name, value in counters.items()), Priority.INFO, **counters)
        self._since, self._busy_before, self._words, self._worst_lag_s = (
            pulse.sent,
            time.process_time(),
            0,
            0.0,
        )
