"""The steps that bring a roll-up screen to a page, whatever protocol carries them."""

import re
import textwrap
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from hw.views import Layout, Page

COLUMNS = 32
CLOSING_MARK = re.compile(r"[.,;:?!](?!\w)")


class Move(Enum):
    ERASE = auto()
    FIRST_ROW = auto()  # on an erased screen
    NEXT_ROW = auto()
    SAME_ROW = auto()


class Step(NamedTuple):
    move: Move
    text: str = ""  # all that a row has gained, so that no step ends between "2" and "5 mg"


class Line(NamedTuple):
    place: tuple[int, int]  # a row's number, and which part of it, if it was too long for the screen
    text: str


class RollUpSteps:
    """A roll-up screen can only add to its lowest row, roll, or be erased.

    So a row that leaves the top of the page stays on the screen until it rolls off, or all are erased.
    `spaces_words` is for an encoder that shows a word only once a space follows it.
    """

    def __init__(self, fold: Callable[[str], str], spaces_words: bool = False) -> None:
        self._fold, self._spaces_words = fold, spaces_words
        self._lowest: Line | None = None
        self._is_known = False

    def layout(self, rows: int) -> Layout:
        return Layout(rows, lambda text: self._columns(self._fold(text)) / COLUMNS)

    def forget(self) -> None:
        """The screen may hold anything: erase it, and start again."""
        self._is_known = False

    def next_step(self, page: Page) -> Step | None:
        """The caller must send it. None means that the screen shows the page."""
        lines, lowest = self._lines(page), self._lowest
        if not self._is_known or (lowest and not any(self._continues(lowest, line) for line in lines)):
            self._lowest, self._is_known = None, True
            return Step(Move.ERASE)
        for line in lines:
            if lowest is None or line.place > lowest.place:
                self._lowest = line
                return Step(Move.NEXT_ROW if lowest else Move.FIRST_ROW, line.text)
            if line.place == lowest.place and line.text != lowest.text:
                self._lowest = line
                return Step(Move.SAME_ROW, line.text.removeprefix(lowest.text))
        return None

    def _lines(self, page: Page) -> list[Line]:
        """A decoder would write all of a long row's end into its last column, so that is wrapped."""
        return [
            Line((row.number, part), text)
            for row in page.rows
            for part, text in enumerate(textwrap.wrap(self._fold(row.text), COLUMNS, break_on_hyphens=False))
        ]

    def _continues(self, shown: Line, line: Line) -> bool:
        if line.place != shown.place or not line.text.startswith(shown.text):
            return False
        return not (self._spaces_words and _space_would_mislead(shown.text, line.text))

    def _columns(self, text: str) -> int:
        """A mark that comes later than its word lands after that word's space."""
        return len(text) + (len(CLOSING_MARK.findall(text)) if self._spaces_words else 0)


def _space_would_mislead(shown: str, whole: str) -> bool:
    """A space after `shown` must not turn 25 into "2 5", nor set a stop adrift before a number: ". 5 mg"."""
    gained = whole.removeprefix(shown)
    splits_word = CLOSING_MARK.sub("", gained.partition(" ")[0])
    return bool(splits_word or re.match(r".?\. \d", shown[-1] + gained))
