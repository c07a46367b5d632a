"""The picture on the doctor's display: a heading, the pace, and then a message or the latest caption."""

import re
import textwrap
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import luma.core.device
from luma.core.render import canvas
from PIL import ImageDraw, ImageFont

from hw.errors import DeviceError
from hw.views import Mode, Status

FONT = Path("/usr/share/fonts/opentype/terminus/terminus-normal.otb")  # its zero is slashed, its point tall
LETTER_WIDTH, LETTER_HEIGHT, CAPITAL_HEIGHT = 6, 12, 8
ROW_TOPS = {64: (1, 13, 28, 40, 52), 32: (0, 10, 21)}  # by the panel's height; the heading has no descenders
RULE_Y = 24
BAR_LEFT = 15 * LETTER_WIDTH  # after "PAUSED Patient"

# Against burn-in the whole picture takes one step round this path every minute.
SHIFTS = ((0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1))
SHIFT_EVERY_S = 60.0

# "1 1/2" is one number. A no-break space joins a phrase as well.
_BETWEEN_PHRASES = re.compile(r"(?<!\d) | (?!\d)")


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
    """For a device 32 or 64 pixels high, and at least 128 wide. `now_s` only moves the picture."""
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
        for top, row in zip(tops, rows, strict=False):
            _write(draw, left, top, row)
        if rows[0] == _heading(status):
            _draw_level(draw, left + BAR_LEFT, tops[0], right, status.level)
        if device.height == 64:
            draw.line((left, RULE_Y + down, right, RULE_Y + down), fill="white")


def text_rows(status: Status, columns: int, rows: int) -> list[str]:
    """A message takes the caption's place, and on a low panel the pace's too."""
    head = [_heading(status), _pace(status)]
    if not status.message:
        return head + caption_end(status.caption, columns, rows - len(head))
    message = textwrap.wrap(status.message, columns)
    if len(message) < rows:
        return head[: rows - len(message)] + message
    return textwrap.wrap(f"{status.mode.upper()} {status.message}", columns, max_lines=rows, placeholder="…")


def caption_end(caption: str, columns: int, rows: int) -> list[str]:
    """It starts at a whole word or number, and with no ellipsis, which would make 5 look like .5."""
    phrases = [
        part if len(part) <= columns else part[: columns - 1] + "…"
        for phrase in _BETWEEN_PHRASES.split(caption)
        for part in ([phrase] if len(phrase) <= columns else phrase.split())
        if part
    ]
    if rows == 1:  # filled from the end, or it would often hold a single word
        return [" ".join(reversed(row)) for row in _fill(reversed(phrases), columns)[:1]]
    return [" ".join(row) for row in _fill(phrases, columns)[-rows:]]  # so that words keep their places


def _fill(phrases: Iterable[str], columns: int) -> list[list[str]]:
    rows: list[list[str]] = []
    for phrase in phrases:
        if rows and len(" ".join([*rows[-1], phrase])) <= columns:
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return rows


def _heading(status: Status) -> str:
    return f"{status.mode.upper():7}{status.speaker}"


def _pace(status: Status) -> str:
    rate = "" if status.words_a_minute is None else f"{status.words_a_minute} wpm"
    behind = f"{status.reader_behind_s} s behind" if status.reader_behind_s else ""
    return f"{rate:7} {behind:>13}".rstrip()


def _write(draw: ImageDraw.ImageDraw, left: int, top: int, text: str) -> None:
    draw.text((left, top + CAPITAL_HEIGHT), text, fill="white", font=status_font(), anchor="ls")


def _draw_level(draw: ImageDraw.ImageDraw, left: int, top: int, right: int, level: float) -> None:
    draw.rectangle((left, top, right, top + CAPITAL_HEIGHT - 1), outline="white")
    if length := round(min(max(level, 0.0), 1.0) * (right - left - 3)):
        draw.rectangle((left + 2, top + 2, left + 1 + length, top + CAPITAL_HEIGHT - 3), fill="white")
