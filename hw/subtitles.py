"""SubRip and WebVTT files."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO

NO_TAGS = str.maketrans("<>{}", "\u2039\u203a()")  # SubRip has no escapes


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str  # its rows, parted by newlines


def write_srt(cues: Iterable[Cue], file: TextIO) -> None:
    for number, cue in enumerate(cues, 1):
        file.write(f"{number}\n{_times(cue).replace('.', ',')}\n{cue.text.translate(NO_TAGS)}\n\n")


def write_vtt(cues: Iterable[Cue], file: TextIO) -> None:
    file.write("WEBVTT\n\n")
    for cue in cues:
        file.write(f"{_times(cue)}\n{html.escape(cue.text, quote=False)}\n\n")


def _times(cue: Cue) -> str:
    stamps = (round(seconds * 1000) for seconds in (cue.start, cue.end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms % 60_000 / 1000:06.3f}" for ms in stamps
    )
