"""Roll-up captions for one output. Words are only added, and a row never reflows."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from daemon.events import MARKS
from daemon.room.phrases import MISSING, NEW_LINE, belong_together, cut_to_fit, ends_in_number
from daemon.room.settings import Reading
from daemon.word_kinds import is_negation
from hw.views import Layout, Row

LONGEST_UNIT = " suppositories"
NOTICE_WAIT_S = 1.5  # for full rows to be read
PATIENCE_S = 2.0  # once words have waited this long, rows leave sooner, or the lag would grow without end


@dataclass
class _Line:
    text: str
    grown: float  # when it got its last word


class RollUp:
    def __init__(self, layout: Layout, reading: Reading) -> None:
        self._layout, self._reading = layout, reading
        self._waiting: deque[tuple[str, float]] = deque()
        self._lines: deque[_Line] = deque()
        self._first_number = 0
        self._notice = ""
        self._wants_new_line = False

    def add(self, phrases: Iterable[str], now: float) -> None:
        self._waiting += [(part, now) for phrase in phrases for part in cut_to_fit(phrase, self._layout)]

    def clear(self) -> None:
        self._waiting.clear()
        self._redraw()
        self._lines.clear()

    def rows(self, now: float, notice: str = "") -> tuple[Row, ...]:
        """A notice takes a free row. It never rolls the first half of a sentence away from the second."""
        has_grown = False
        while self._waiting and self._place(*self._waiting[0], now):
            has_grown |= self._waiting.popleft()[0] != NEW_LINE
        is_full = len(self._lines) == self._layout.rows
        stays_s = NOTICE_WAIT_S if notice and is_full else self._reading.clear_seconds
        if self._lines and not self._waiting and now - self._lines[-1].grown >= stays_s:
            self.clear()
        elif is_full:
            notice = ""
        if self._notice and (has_grown or notice != self._notice):
            self._redraw()
        self._notice = notice
        rows = [Row(number, line.text) for number, line in enumerate(self._lines, self._first_number)]
        return (*rows, Row(self._first_number + len(rows), notice, is_notice=True)) if notice else tuple(rows)

    def _place(self, text: str, since: float, now: float) -> bool:
        """False if it must wait for the top row to be read."""
        if text == NEW_LINE:
            self._wants_new_line = True
            return True
        if text == MISSING and self._lines and self._lines[-1].text.endswith(MISSING):
            return True
        if text in MARKS:
            if self._lines:  # at a row's start, a stop could pass for a decimal point
                # On a small picture, "It should not. Take" is one dot from its opposite.
                self._wants_new_line |= is_negation(self._lines[-1].text.split()[-1])
                self._lines[-1].text += text
            return True
        if self._lines and self._may_follow(self._lines[-1].text, text):
            self._lines[-1] = _Line(f"{self._lines[-1].text} {text}", now)
        else:
            if len(self._lines) == self._layout.rows:
                hurry = max(1.0, (now - since) / PATIENCE_S)
                if now - self._lines[0].grown < self._reading.hold_seconds / hurry:
                    return False
                self._lines.popleft()
                self._first_number += 1
            self._lines.append(_Line(text, now))
        self._wants_new_line = False
        return True

    def _may_follow(self, line: str, text: str) -> bool:
        if belong_together(line, text):
            return self._layout.width(f"{line} {text}?") <= self._layout.widest
        following = next((each for each, _ in list(self._waiting)[1:] if each != NEW_LINE), None)
        awaits_unit = ends_in_number(text) and (following is None or belong_together(text, following))
        whole = f"{line} {text}{LONGEST_UNIT if awaits_unit else ''}?"
        return not self._wants_new_line and self._layout.width(whole) <= 1

    def _redraw(self) -> None:
        """New numbers tell an encoder, which can only add to its last row, to start again."""
        self._first_number += len(self._lines) + bool(self._notice)
