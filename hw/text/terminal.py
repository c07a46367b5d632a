"""Captions on a terminal: text is only ever added."""

import shutil
from typing import TextIO

from hw.text.folding import harmless
from hw.text.numerals import SEPARATOR, kept_apart
from hw.text.shading import Shade, shade_of

WIDEST = 80
DIM, PLAIN = "\x1b[2m", "\x1b[0m"
STYLES = {Shade.UNSURE: DIM, Shade.GUESS: "\x1b[2;4m"}  # dim and underlined
ERASE_WITH_SCROLLBACK = "\x1b[H\x1b[2J\x1b[3J"


class Terminal:
    def __init__(self, stream: TextIO, shade: bool = False) -> None:
        self._stream = stream
        self._styles = STYLES if shade and stream.isatty() else {}
        self._column = 0
        self._last_letter = ""
        self._owes_comma = False  # a comma after a numeral waits, since it may become a semicolon

    def add_word(self, word: str, confidence: float | None = None) -> None:
        word = harmless(word)
        room = min(WIDEST, shutil.get_terminal_size().columns) - 1  # a mark may follow
        is_full = self._column + 1 + len(word) >= room
        self._write_comma(("\n" if is_full else " ") + word)
        if is_full:
            self.end_line()
        gap, style = " " if self._column else "", self._styles.get(shade_of(confidence))
        self._column, self._last_letter = self._column + len(gap + word), word[-1:]
        self._write(f"{gap}{style}{word}{PLAIN}" if style else gap + word)

    def add_mark(self, mark: str) -> None:
        if not self._column and mark != "?":  # at a line's start, it could pass for a decimal point
            return
        self._column += len(mark)
        self._owes_comma = mark == "," and self._last_letter.isdigit()
        if not self._owes_comma:
            self._write(mark)

    def end_line(self) -> None:
        if self._column:
            self._write(f"{SEPARATOR * self._owes_comma}\n")  # the next line may start with a numeral
            self._column, self._owes_comma = 0, False

    def add_note(self, note: str) -> None:
        """Writes a line from the box itself, in brackets."""
        self.end_line()
        self._write(f"{DIM}[{note}]{PLAIN}\n" if self._stream.isatty() else f"[{note}]\n")

    def clear(self) -> None:
        self.end_line()
        if self._stream.isatty():
            self._write(ERASE_WITH_SCROLLBACK)

    def _write_comma(self, following: str) -> None:
        if self._owes_comma:
            self._owes_comma = False
            self._write(kept_apart(f"{self._last_letter},{following}")[1])

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()
