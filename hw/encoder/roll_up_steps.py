"""The steps that bring a roll-up screen to a page, whatever protocol carries them."""

import re
import textwrap
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from hw.text.shading import Shade, word_shades
from hw.views import CaptionFrame, Layout, Row

COLUMNS = 32
CLOSING_MARK = re.compile(r"[.,;:?!](?!\w)")


class Move(Enum):
    ERASE = auto()
    FIRST_ROW = auto()  # on an erased screen
    NEXT_ROW = auto()
    SAME_ROW = auto()


Shades = tuple[tuple[int, Shade], ...]  # each shade follows the offset of its word in a text


class RollUpStep(NamedTuple):
    move: Move
    text: str = ""  # all that a row has gained, so that no step ends between "2" and "5 mg"
    shades: Shades = ()  # only the changes of shade; a row starts plain


class ScreenRow(NamedTuple):
    place: tuple[int, int]  # a row's number, and which part of it, if it was too long for the screen
    text: str
    shades: Shades


class RollUpSteps:
    """A roll-up screen can only add to its lowest row, roll, or be erased.

    So a row that leaves the top of the page stays on the screen until it rolls off, or all are erased.
    `spaces_words` is for an encoder that shows a word only once a space follows it.
    """

    def __init__(self, fold: Callable[[str], str], spaces_words: bool = False, shade: bool = False) -> None:
        self._fold, self._spaces_words, self._is_shaded = fold, spaces_words, shade
        self._pen = Shade.PLAIN
        self._lowest: ScreenRow | None = None
        self._is_known = False

    def layout(self, rows: int) -> Layout:
        return Layout(rows, lambda text: self._columns(self._fold(text)) / COLUMNS, is_paced=True)

    def forget(self) -> None:
        """Makes the next step an erasure, for when the screen's content is unknown."""
        self._is_known = False

    def next_step(self, page: CaptionFrame) -> RollUpStep | None:
        """The next step, which the caller must send, or None if the screen already shows the page."""
        lines, lowest = [line for row in page.rows for line in self._lines(row)], self._lowest
        if not self._is_known or (lowest and not any(self._continues(lowest, line) for line in lines)):
            self._lowest, self._is_known = None, True
            return RollUpStep(Move.ERASE)
        for line in lines:
            if lowest is None or line.place > lowest.place:
                self._pen = Shade.PLAIN
                return self._write(Move.NEXT_ROW if lowest else Move.FIRST_ROW, line, 0)
            if line.place == lowest.place and line.text != lowest.text:
                return self._write(Move.SAME_ROW, line, len(lowest.text))
        return None

    def _write(self, move: Move, line: ScreenRow, start: int) -> RollUpStep:
        self._lowest, changes = line, []
        for at, shade in line.shades:
            if at >= start and shade is not self._pen:
                self._pen = shade
                changes.append((at - start, shade))
        return RollUpStep(move, line.text[start:], tuple(changes))

    def _lines(self, row: Row) -> Iterator[ScreenRow]:
        """A decoder would write all of a long row's end into its last column, so that is wrapped."""
        folded, stop = self._fold(row.text), 0
        shades = word_shades(row.text, row.ratings, self._fold) if self._is_shaded else {}
        for part, text in enumerate(textwrap.wrap(folded, COLUMNS, break_on_hyphens=False)):
            start = folded.index(text, stop)
            stop = start + len(text)
            own = tuple((at - start, shade) for at, shade in shades.items() if start <= at < stop)
            yield ScreenRow((row.number, part), text, own)

    def _continues(self, shown: ScreenRow, line: ScreenRow) -> bool:
        if line.place != shown.place or not line.text.startswith(shown.text):
            return False
        return not (self._spaces_words and _space_would_mislead(shown.text, line.text))

    def _columns(self, text: str) -> int:
        """Counts a column more for each mark, which may arrive after its word's space."""
        return len(text) + (len(CLOSING_MARK.findall(text)) if self._spaces_words else 0)


def _space_would_mislead(shown: str, whole: str) -> bool:
    """A space after `shown` must not turn 25 into "2 5", nor set a mark adrift before a number: ". 5 mg"."""
    gained = whole.removeprefix(shown)
    splits_word = CLOSING_MARK.sub("", gained.partition(" ")[0])
    return bool(splits_word or re.match(r".?[.,] \d", shown[-1] + gained))
