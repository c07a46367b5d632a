"""Prints caption events on the terminal, and logs them to the file that `--events` names."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from daemon.protocol.events import MARKS, Event, Gap, NewVisit, SegmentEnd, Unclear, Word, json_line
from daemon.text.phrases import note_of, text_of, with_another_language_once, with_doubts_whole
from hw.errors import DeviceError
from hw.text.terminal import Terminal
from models.files import for_its_owner


def logged(events: Iterable[Event], path: Path | None) -> Iterable[Event]:
    """Pass events on, writing each to `path` if there is one. A bad path fails at once."""
    if path is None:
        return events
    return _written(events, io.FileIO(path, "w", opener=for_its_owner))


def _written(events: Iterable[Event], file: io.FileIO) -> Iterator[Event]:
    """A write error is raised only at the end, so that a full disk does not stop the captions."""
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
                case SegmentEnd():
                    terminal.end_line()
                case Gap():
                    terminal.add_note("sound was lost: words may be missing")
    finally:
        terminal.end_line()
