import os
import time

from daemon.common.systemd import log, start_logging
from daemon.protocol.health import RecogniserHealth
from daemon.protocol.recogniser import RecogniserUpdate
from daemon.recogniser.counters import EVERY_S, Counters
from tests.support import said


def test_the_journal_gets_one_structured_line_with_counts_and_no_word(monkeypatch):
    entries, stream = [], os.fstat(2)
    monkeypatch.setenv("JOURNAL_STREAM", f"{stream.st_dev}:{stream.st_ino}")
    monkeypatch.setattr(log, "handlers", [])
    start_logging.__wrapped__()
    log.handlers[0].send = lambda message, /, **fields: entries.append((message, fields))
    counters, began = Counters(), time.monotonic()
    for second in range(EVERY_S + 60):
        lag_s = 4.0 if second == 9 else 0.0
        counters.add(
            RecogniserUpdate(
                0, began + second + 0.5, events=tuple(said("warfarin")), health=RecogniserHealth(lag_s)
            )
        )
    [(message, fields)] = entries
    assert message.startswith("words=301 worst_lag_s=4.0 gaps=0 ")
    assert fields["TELECAPTION_WORDS"] == 301
    assert "warfarin" not in str(entries)
