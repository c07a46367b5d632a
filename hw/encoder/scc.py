"""Scenarist caption files: CEA-608 byte pairs, with the frame at which each run of them starts."""

import math
from collections.abc import Iterable, Iterator
from typing import TextIO

from hw.encoder import cea608
from hw.encoder.roll_up_steps import RollUpSteps
from hw.views import CaptionFrame

LAST_PAGE_S = 5.0


def write_scc(
    pages: Iterable[tuple[float, CaptionFrame]], file: TextIO, rows: int = 3, shade: bool = False
) -> None:
    """`pages` are laid out by `cea608.layout(rows)`. One that comes too soon waits, so no word is lost."""
    file.write("Scenarist_SCC V1.0\n")
    roll_up, window, frame = RollUpSteps(cea608.fold, shade=shade), cea608.RollUpWindow(rows), 0
    for seconds, page in _ending_blank(pages):
        frame = max(frame, math.ceil(seconds / cea608.FRAME_S))
        while step := roll_up.next_step(page):
            pairs = cea608.doubled(window.pairs(step))
            file.write(f"\n{timecode(frame)}\t{cea608.with_parity(b''.join(pairs)).hex(' ', 2)}\n")
            frame += len(pairs)


def _ending_blank(pages: Iterable[tuple[float, CaptionFrame]]) -> Iterator[tuple[float, CaptionFrame]]:
    """A caption has no end until it is erased, and ffmpeg drops one that has none."""
    seconds = 0.0
    for seconds, page in pages:
        yield seconds, page
    yield seconds + LAST_PAGE_S, CaptionFrame()


def timecode(frame: int) -> str:
    """Drop-frame, which keeps up with the clock: nine minutes in ten skip the labels 00 and 01."""
    short_minute = 60 * 30 - 2
    tens_of_minutes, rest = divmod(frame, 10 * short_minute + 2)
    label = frame + 2 * (9 * tens_of_minutes + max(0, rest - 2) // short_minute)
    seconds, frames = divmod(label, 30)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02};{frames:02}"
