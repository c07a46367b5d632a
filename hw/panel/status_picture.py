"""The picture on the doctor's display: a heading, the pace, and the text that matters most just now."""

import re
import textwrap
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import luma.core.device
from luma.core.render import canvas
from PIL import ImageDraw, ImageFont

from hw.errors import DeviceError
from hw.text.folding import fold
from hw.text.numerals import kept_apart, rows_kept_apart
from hw.video.typeface import ASCII
from hw.views import Check, Held, Mode, Saving, Status

FONT = Path("/usr/share/fonts/opentype/terminus/terminus-normal.otb")  # its zero is slashed, its point tall
LETTER_WIDTH, LETTER_HEIGHT, CAPITAL_HEIGHT = 6, 12, 8
ROW_TOPS = {64: (1, 13, 28, 40, 52), 32: (0, 10, 21)}  # by the panel's height; the heading has no descenders
RULE_Y, HELD_RULE_Y, CHECKS_RULE_Y = 24, 11, 38
COLUMNS, CHECK_ROWS = 21, 2  # every display has room for these
DOUBT_SIGN, SAVING_SIGN = "?", "REC"
SHORT_NAMES = {"Doctor": "Dr", "Patient": "Pt", "Both": "D+P"}  # used beside SAVING_SIGN
# The font has these, and they are legible at its size, as ½ is not. Any other character is spelt out.
LETTERS = ASCII | set(filter(str.isalpha, map(chr, (*range(0xC0, 0x100), *range(0x410, 0x450))))) | {"\xa0"}
BAR_LEFT = 15 * LETTER_WIDTH  # the level bar starts after "PAUSED Patient"

# Against burn-in the whole picture takes one step round this path every minute.
SHIFTS = ((0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1))
SHIFT_EVERY_S = 60.0

# "1 1/2" is one number. A no-break space joins a phrase as well.
_BETWEEN_PHRASES = re.compile(r"(?<!\d) | (?!\d)")
_BETWEEN_WORDS = re.compile(r"\s(?!\[\?])")
_DOUBT_MARK = re.compile(r"\s\[\?].?")

IDLE_CONTRAST = 1  # some panels go out at 0

# luma gives every display an exit hook that cannot be taken back. It would keep each one that was ever
# opened, or failed to open, in memory with its last picture, and at exit write to buses long since closed.
luma.core.device.atexit = SimpleNamespace(register=lambda hook: None)


@cache
def status_font() -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.FreeTypeFont(FONT, LETTER_HEIGHT, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        raise DeviceError(f"the display's font {FONT} is missing; install fonts-terminus-otb") from None


def is_resting(status: Status) -> bool:
    """Whether the picture is nearly blank. A fault stays readable, however long nobody comes."""
    return status.is_idle and status.mode is not Mode.FAULT


def draw_status(device: luma.core.device.device, status: Status, now_s: float = 0.0) -> None:
    """The device must be 32 or 64 pixels high, and at least 128 wide. `now_s` only moves the picture."""
    step = int(now_s // SHIFT_EVERY_S)
    with canvas(device) as draw:
        if is_resting(status):
            spare_x = device.width - len(status.mode) * LETTER_WIDTH
            spare_y = device.height - CAPITAL_HEIGHT
            _write(draw, step * 37 % spare_x, step * 11 % spare_y, status.mode)  # primes, to wander widely
            return
        left, down = SHIFTS[step % len(SHIFTS)]
        columns, tops = device.width // LETTER_WIDTH, [top + down for top in ROW_TOPS[device.height]]
        right = left + columns * LETTER_WIDTH - 2
        rows = text_rows(status, columns, len(tops))
        doubts = [row for check in status.checks if check.is_doubtful for row in check_rows(check, columns)]
        alarms = rows[:1] if status.held and status.held.is_overdue else doubts
        for top, row in zip(tops, rows, strict=False):
            if row in alarms:
                bottom = top + CAPITAL_HEIGHT + device.height // 32  # under the descenders, if there is room
                draw.rectangle((left, top - 1, right + 2, bottom), fill="white")
                _write(draw, left + 1, top, row, "black")
            else:
                _write(draw, left, top, row)
        if rows[0] == _heading(status):
            _draw_level(draw, left + BAR_LEFT, tops[0], right, status.level)
        if device.height == 64:
            rule_y = down + (HELD_RULE_Y if status.held else CHECKS_RULE_Y if status.checks else RULE_Y)
            draw.line((left, rule_y, right, rule_y), fill="white")


def text_rows(status: Status, columns: int, rows: int) -> list[str]:
    """A message takes the caption's place, and on a low panel the pace's too."""
    if status.held:
        return [_held_heading(status, status.held, columns), *status.held.rows]
    if status.checks:
        checks = [row for check in status.checks for row in check_rows(check, columns)]
        head = [_heading(status), *checks, *[""] * CHECK_ROWS][: 1 + CHECK_ROWS]
        return head + (caption_end(status.caption, columns, rows - len(head)) if rows > len(head) else [])
    head = [_heading(status), _pace(status)]
    if not status.message:
        return head + caption_end(status.caption, columns, rows - len(head))
    message = textwrap.wrap(text := fold(status.message, LETTERS), columns)
    if len(message) < rows:
        return head[: rows - len(message)] + message
    return textwrap.wrap(
        f"{_signed(status.mode.upper(), status)} {text}", columns, max_lines=rows, placeholder="…"
    )


def check_rows(check: Check, columns: int) -> list[str]:
    """The sign of doubt comes first, where no cut can take it."""
    text = f"{DOUBT_SIGN} {check.text}" if check.is_doubtful else check.text
    return textwrap.wrap(fold(text, LETTERS), columns, max_lines=CHECK_ROWS, placeholder="…")


def held_rows(height: int) -> int:
    return len(ROW_TOPS[height]) - 1


def pages_of(text: str, columns: int, rows: int | None) -> list[tuple[str, ...]]:
    """Splits all of the text into pages. With no limit on rows there is one page."""
    phrases = (part for phrase in _phrases(text, columns) for part in _hyphenated(phrase, columns))
    lines = _rows(phrases, columns) or [""]
    step = rows or len(lines)
    return [tuple(lines[at : at + step]) for at in range(0, len(lines), step)]


def caption_end(caption: str, columns: int, rows: int) -> list[str]:
    """The caption's last rows, from a whole word or number. An ellipsis would make 5 look like .5."""
    phrases = [_shortened(phrase, columns) for phrase in _phrases(caption, columns)]
    if rows == 1:  # filled from the end, or it would often hold a single word
        return [kept_apart(" ".join(reversed(row))) for row in _fill(reversed(phrases), columns)[:1]]
    return _rows(phrases, columns)[-rows:]  # so that words keep their places


def _phrases(text: str, columns: int) -> list[str]:
    """Splits text where a row may break. A mark of doubt stays with its word."""
    return [
        part
        for phrase in _BETWEEN_PHRASES.split(fold(text, LETTERS))
        for part in ([phrase] if len(phrase) <= columns else _BETWEEN_WORDS.split(phrase))
        if part
    ]


def _shortened(word: str, columns: int) -> str:
    mark = "".join(_DOUBT_MARK.findall(word))
    return word if len(word) <= columns else f"{word[: columns - 1 - len(mark)]}…{mark}"


def _hyphenated(word: str, columns: int) -> list[str]:
    if len(word) <= columns:
        return [word]
    cut = min(columns - 1, len(word) // 2)
    return [f"{word[:cut]}-", *_hyphenated(word[cut:], columns)]


def _rows(phrases: Iterable[str], columns: int) -> list[str]:
    return rows_kept_apart([" ".join(row) for row in _fill(phrases, columns)])


def _fill(phrases: Iterable[str], columns: int) -> list[list[str]]:
    rows: list[list[str]] = []
    for phrase in phrases:
        if rows and len(" ".join([*rows[-1], phrase])) <= columns:
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return rows


def _heading(status: Status) -> str:
    mode = "HOLD" if status.is_holding and status.mode is Mode.LIVE else status.mode.upper()
    if status.saving is Saving.ON:
        return f"{mode:7}{SAVING_SIGN} {SHORT_NAMES.get(status.speaker, '')}"
    return f"{mode:7}{status.speaker}"


def _signed(state: str, status: Status) -> str:
    return f"{state} {SAVING_SIGN}" if status.saving is Saving.ON else state


def _held_heading(status: Status, held: Held, columns: int) -> str:
    mode = status.mode
    state = mode.upper() if mode is not Mode.LIVE else "UNSENT" if held.is_overdue else "HELD"
    place = _signed(f"{state} {held.page}/{held.pages}" if held.pages > 1 else state, status)
    action = "tap: more" if held.page < held.pages else "tap: send"
    if len(place) + len(action) >= columns and status.saving is Saving.ON:
        action = action.removeprefix("tap: ")
    return f"{place:{columns - len(action)}}{action}"


def _pace(status: Status) -> str:
    rate = "" if status.words_a_minute is None else f"{status.words_a_minute} wpm"
    behind = f"{status.reader_behind_s} s behind" if status.reader_behind_s else ""
    return f"{rate:7} {behind:>13}".rstrip()


def _write(draw: ImageDraw.ImageDraw, left: int, top: int, text: str, ink: str = "white") -> None:
    draw.text((left, top + CAPITAL_HEIGHT), text, fill=ink, font=status_font(), anchor="ls")


def _draw_level(draw: ImageDraw.ImageDraw, left: int, top: int, right: int, level: float) -> None:
    draw.rectangle((left, top, right, top + CAPITAL_HEIGHT - 1), outline="white")
    if length := round(min(max(level, 0.0), 1.0) * (right - left - 3)):
        draw.rectangle((left + 2, top + 2, left + 1 + length, top + CAPITAL_HEIGHT - 3), fill="white")


class Panel:
    """Keeps one of luma's displays showing the status, however it is connected."""

    def __init__(self, device: luma.core.device.device, brightness: float) -> None:
        self._device = device
        self._full_contrast = round(255 * brightness)
        self._contrast: int | None = None
        self._drawn: tuple[Status, float] | None = None

    def show(self, status: Status, now: float) -> float:
        """Returns the seconds until the picture is due to move."""
        contrast = IDLE_CONTRAST if status.is_idle else self._full_contrast
        if contrast != self._contrast:
            self._device.contrast(contrast)
            self._contrast = contrast
        if is_resting(status):
            status = Status(status.mode, is_idle=True)  # so that the room's noise draws nothing
        step, into_step_s = divmod(now, SHIFT_EVERY_S)
        if (status, step) != self._drawn:
            draw_status(self._device, status, now)
            self._drawn = status, step
        return SHIFT_EVERY_S - into_step_s
