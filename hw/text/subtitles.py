"""Writes SubRip and WebVTT files."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TextIO

from hw.text.folding import harmless
from hw.text.shading import WORD, Shade, word_shades
from hw.views import Rating

NO_TAGS = str.maketrans("<>{}", "\u2039\u203a()")  # SubRip has no escapes
SRT_SHADES = {
    Shade.UNSURE: '<font color="#ffff00">{}</font>',
    Shade.GUESS: '<font color="#ffff00"><u>{}</u></font>',
}
VTT_SHADES = {Shade.UNSURE: "<c.yellow>{}</c>", Shade.GUESS: "<c.yellow><u>{}</u></c>"}


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str  # its rows, parted by newlines
    ratings: tuple[Rating, ...] = ()
    speaker: str = ""  # only WebVTT shows it, as a voice tag


def write_srt(cues: Iterable[Cue], file: TextIO, shade: bool = False) -> None:
    for number, cue in enumerate(cues, 1):
        text = _marked_up(cue, lambda word: word.translate(NO_TAGS), SRT_SHADES if shade else {})
        file.write(f"{number}\n{_times(cue).replace('.', ',')}\n{text}\n\n")


def write_vtt(cues: Iterable[Cue], file: TextIO, shade: bool = False) -> None:
    file.write("WEBVTT\n\n")
    for cue in cues:
        text = _marked_up(cue, lambda word: html.escape(word, quote=False), VTT_SHADES if shade else {})
        voice = f"<v {cue.speaker}>" if cue.speaker else ""
        file.write(f"{_times(cue)}\n{voice}{text}\n\n")


def _marked_up(cue: Cue, escape: Callable[[str], str], tags: Mapping[Shade, str]) -> str:
    shades = word_shades(cue.text, cue.ratings)
    return WORD.sub(
        lambda word: tags.get(shades[word.start()], "{}").format(escape(harmless(word[0]))), cue.text
    )


def _times(cue: Cue) -> str:
    stamps = (max(0, round(seconds * 1000)) for seconds in (cue.start, cue.end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms % 60_000 / 1000:06.3f}" for ms in stamps
    )
