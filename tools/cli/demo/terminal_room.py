"""A device that draws the patient's captions, the doctor's display and the light on a terminal."""

import os
import select
import sys
import termios
import time
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from luma.core.device import dummy
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from hw.device import Control, DeviceSettings, Report, Wait
from hw.panel.light import COLOURS, Blinker, Colour
from hw.panel.status_picture import draw_status
from hw.text.changes import changed_spans
from hw.text.folding import harmless
from hw.views import CaptionFrame, Layout, Row, Signal, Status, View

ROWS, COLUMNS = 3, 36
BRAILLE, DOTS = 0x2800, np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # a cell is 2 pixels by 4
BUTTONS = {"h": Control.HOLD, "i": Control.IGNORE_LINE}
KEYS = "h: hold or send · i: ignore last line · r: replay · q: quit"


class Keyboard:
    """Single key presses. The room reads them as buttons, and the demo then takes them on its own thread."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._untaken: deque[str] = deque()

    def read(self) -> str:
        """The keys pressed so far, without waiting. A closed terminal gives q."""
        if not select.select([self.descriptor], [], [], 0)[0]:
            return ""
        keys = "q"
        with suppress(OSError):
            keys = (os.read(self.descriptor, 64) or b"q").decode("latin-1")
        keys = keys.partition("\x1b")[0].lower()  # drops escape sequences: Home's ends in H, the hold key
        self._untaken.extend(keys)
        return keys

    def take(self) -> str:
        return self._untaken.popleft() if self._untaken else ""


@contextmanager
def keyboard_if_any() -> Iterator[Keyboard | None]:
    if not _is_in_foreground():
        yield None
        return
    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor)
    try:
        yield Keyboard(descriptor)
    finally:
        with suppress(termios.error):  # the terminal has closed
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)


class TerminalRoomSettings(DeviceSettings, arbitrary_types_allowed=True):
    keyboard: Keyboard | None = None
    note: str = ""  # a line under the room

    @property
    def path(self) -> str:
        return "standard output"

    @property
    def controls(self) -> set[Control]:
        return set(BUTTONS.values()) if self.keyboard else set()

    def layout(self) -> Layout:
        return Layout(ROWS, lambda text: cell_len(harmless(text)) / COLUMNS, pinned_rows=ROWS, fold=harmless)

    def open(self, report: Report) -> "TerminalRoom":
        return TerminalRoom(self, report)


class TerminalRoom:
    def __init__(self, settings: TerminalRoomSettings, report: Report) -> None:
        self._keyboard, self._note, self._report = settings.keyboard, settings.note, report
        self._blinker = Blinker(COLOURS)
        self._live = Live(auto_refresh=False)
        self._live.start()

    def update(self, view: View) -> Wait:
        for key in self._keyboard.read() if self._keyboard else "":
            if key in BUTTONS:
                self._report(BUTTONS[key])
        colour, stays_s = self._blinker.look(view.signal, time.monotonic())
        doctor = Table.grid(padding=(0, 1))
        doctor.add_row(_display(view.status, KEYS if self._keyboard else None), _light(colour, view.signal))
        # Not every terminal's font draws the display well enough to read a code from.
        notes = [Text(view.status.message or self._note, "bold", no_wrap=True)] if self._note else []
        self._live.update(Group(_patient(view.frame), doctor, *notes), refresh=True)
        return Wait(min(stays_s, 1.0), (self._keyboard.descriptor,) if self._keyboard else ())

    def close(self) -> None:
        self._live.stop()


def _row(row: Row) -> Text:
    text = Text(harmless(row.text), "reverse" if row.is_notice else "")
    for start, stop in changed_spans(row, harmless):
        text.stylize("reverse", start, stop)
    return text


def _patient(page: CaptionFrame) -> RenderableType:
    both = Table.grid()
    both.add_row(
        Panel(
            Group(*map(_row, page.rows)),
            title="The patient's band",
            style="bold white on black",
            width=COLUMNS + 4,
            height=ROWS + 2,
        ),
        Panel(
            Text("\n".join(map(harmless, page.pinned))),
            title="Pinned dose",
            style="white on black",
            width=COLUMNS + 4,
            height=ROWS + 2,
        ),
    )
    return both


def _display(status: Status, keys: str | None) -> RenderableType:
    device = dummy(128, 64, mode="1")
    draw_status(device, status)
    cells = np.einsum("rycx,yx->rc", np.asarray(device.image).reshape(16, 4, 64, 2), DOTS)
    picture = "\n".join("".join(chr(BRAILLE + cell) for cell in row) for row in cells)
    return Panel(
        Text(picture, no_wrap=True),
        title="The doctor's display",
        subtitle=keys,
        style="cyan on black",
        padding=0,
        expand=False,
    )


def _light(colour: Colour, signal: Signal) -> RenderableType:
    lamp = Text("\n".join([" " * 9] * 4), "on #{:02x}{:02x}{:02x}".format(*colour))
    return Panel(Group(lamp, signal.name.lower().replace("_", " ")), title="Light", padding=0, width=11)


def _is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
