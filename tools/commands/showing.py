"""Where the commands that caption send their events."""

import io
import signal
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from daemon.events import MARKS, Event, Gap, NewVisit, RecordEnd, Unclear, Word, json_line
from daemon.room.phrases import note_of, text_of, with_another_language_once, with_doubts_whole
from hw.errors import DeviceError
from hw.terminal import Terminal
from models.files import for_its_owner


def logged(events: Iterable[Event], path: Path | None) -> Iterable[Event]:
    """Pass events on, writing each to `path` if there is one. A bad path fails at once."""
    if path is None:
        return events
    return _written(events, io.FileIO(path, "w", opener=for_its_owner))


def _written(events: Iterable[Event], file: io.FileIO) -> Iterator[Event]:
    """A full disk does not stop the captions."""
    failure = None
    with file:
        for event in events:
            try:
                if failure is None:
                    file.write(json_line(event).encode())
            except OSError as error:
                failure = error
            yield event
    if failure:
        raise DeviceError(f"{file.name} is incomplete: {failure.strerror}")


def show(events: Iterable[Event], terminal: Terminal) -> None:
    try:
        for event in with_doubts_whole(with_another_language_once(events)):
            match event:
                case Word() if event.text in MARKS:
                    terminal.add_mark(event.text)
                case Word():
                    terminal.add_word(text_of(event), event.confidence)
                case Unclear():
                    terminal.add_word(note_of(event))
                case NewVisit():
                    terminal.clear()
                    terminal.add_note("new visit")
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


def reload_on_signal() -> threading.Event:
    wants_reload = threading.Event()
    signal.signal(signal.SIGHUP, lambda *_: wants_reload.set())
    return wants_reload
