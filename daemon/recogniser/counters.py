"""Logs the recogniser's counters (words, lag, gaps, load and memory) every five minutes."""

import os
import time

from daemon.common.process import memory_mb
from daemon.common.systemd import fields, log
from daemon.protocol.events import Word
from daemon.protocol.recogniser import RecogniserUpdate

EVERY_S = 300


class Counters:
    def __init__(self) -> None:
        self._since, self._busy_before = time.monotonic(), time.process_time()
        self._words, self._worst_lag_s = 0, 0.0

    def add(self, update: RecogniserUpdate) -> None:
        self._words += sum(isinstance(event, Word) for event in update.events)
        self._worst_lag_s = max(self._worst_lag_s, update.health.lag_s)
        if (seconds := update.sent - self._since) < EVERY_S:
            return
        counters = {
            "words": self._words,
            "worst_lag_s": round(self._worst_lag_s, 1),
            "gaps": update.health.gaps,
            "cores": round((time.process_time() - self._busy_before) / seconds, 2),
            "memory_mb": round(memory_mb(os.getpid())),
        }
        log.info(" ".join(f"{name}={value}" for name, value in counters.items()), extra=fields(**counters))
        self._since, self._busy_before = update.sent, time.process_time()
        self._words, self._worst_lag_s = 0, 0.0
