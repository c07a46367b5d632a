"""Where the commands that caption send their events."""

import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from daemon.events import Event, Gap, RecordEnd, Word, json_line
from hw.terminal import Terminal


@contextmanager
def event_file(path: Path | None) -> Iterator[TextIO | None]:
    if path is None:
        yield None
        return
    # It holds speech, so a new one is its owner's alone.
    with open(path, "w", buffering=1, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        yield file


def show(events: Iterable[Event], file: TextIO | None = None, terminal: Terminal | None = None) -> None:
    terminal = terminal or Terminal(sys.stdout)
    try:
        for event in events:
            if file:
                file.write(json_line(event))
            match event:
                case Word():
                    terminal.add_word(event.text)
                case RecordEnd():
                    terminal.end_line()
                case Gap():
                    terminal.add_note("sound was lost: words may be missing")
    finally:
        terminal.end_line()


def stop_on_signal() -> threading.Event:
    """Set by Ctrl-C or SIGTERM, so that the last words are still shown. A second one ends at once."""
    stop = threading.Event()

    def ask_to_stop(number: int, _frame: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    return stop
