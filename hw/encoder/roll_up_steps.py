"""The steps that bring a roll-up screen to a page, whatever protocol carries them."""

import re
import textwrap
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from hw.text.changes import changed_spans
from hw.text.shading import Shade, word_shades
from hw.views import CaptionFrame, Layout, Row

COLUMNS = 32
CLOSING_MARK = re.compile(r"[.,;:?!](?!\w)")
SAFE_BREAK = re.compile(r"(?<=[^\d ]) +(?!\[\?]| )")  # neither after a number nor before a mark of doubt
# What goes before and after a run of changed words. The spaces keep a bracket from passing for a 1.
# Capitals would not do: they leave a number as it was, and turn mg into MG.
BRACKETS = "[ ", " ]"
SPARE_CELL = " ", ""  # for the code that starts italics, which shows as a space


class Move(Enum):
    ERASE = auto()
    FIRST_ROW = auto()  # on an erased screen
    NEXT_ROW = auto()
    SAME_ROW = auto()


class Emphasis(Enum):
    CHANGED = auto()  # by the doctor


Style = Shade | Emphasis
Styles = tuple[tuple[int, Style], ...]  # each style follows the offset of its word in a text


class RollUpStep(NamedTuple):
    move: Move
    text: str = ""  # all that a row has gained, so that no step ends between "2" and "5 mg"
    styles: Styles = ()  # only the changes of style; a row starts plain


class ScreenRow(NamedTuple):
    place: tuple[int, int]  # a row's number, and which part of it, if it was too long for the screen
    text: str
    styles: Styles


class RollUpSteps:
    """A roll-up screen can only add to its lowest row, roll, or be erased.

    So a row that leaves the top of the page stays on the screen until it rolls off, or all are erased.
    `spaces_words` is for an encoder that shows a word only once a space follows it.
    `marks` go round changed words.
    """

    def __init__(
        self,
        fold: Callable[[str], str],
        spaces_words: bool = False,
        shade: bool = False,
        marks: tuple[str, str] = SPARE_CELL,
    ) -> None:
        self._fold, self._spaces_words, self._is_shaded = fold, spaces_words, shade
        self._marks = marks
        self._pen: Style = Shade.PLAIN
        self._lowest: ScreenRow | None = None
        self._is_known = False

    def layout(self, rows: int) -> Layout:
        return Layout(
            rows, lambda text: self._columns(self._fold(text)) / COLUMNS, is_paced=True, fold=self._fold
        )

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
        for at, style in line.styles:
            if at >= start and style is not self._pen:
                self._pen = style
                changes.append((at - start, style))
        return RollUpStep(move, line.text[start:], tuple(changes))

    def _lines(self, row: Row) -> Iterator[ScreenRow]:
        """A decoder would write all of a long row's end into its last column, so that is wrapped."""
        folded, stop = self._fold(row.text), 0
        shades = word_shades(row.text, row.ratings if self._is_shaded else (), self._fold)
        changes = changed_spans(row, self._fold)
        styles = tuple(
            (at, Emphasis.CHANGED if any(left <= at < right for left, right in changes) else shade)
            for at, shade in shades.items()
        )
        parts: list[tuple[str, Styles]] = []
        for text in textwrap.wrap(folded, COLUMNS, break_on_hyphens=False):
            start = folded.index(text, stop)
            stop = start + len(text)
            parts += self._fitted(*_slice(folded, styles, start, stop))
        for part, (text, own) in enumerate(parts):
            yield ScreenRow((row.number, part), text, own)

    def _fitted(self, text: str, styles: Styles) -> list[tuple[str, Styles]]:
        """Marks a row's changed words. If it then overflows, its end goes below, with any dose whole."""
        whole = _marked(text, styles, self._marks)
        if whole[0] == text or self._columns(whole[0]) <= COLUMNS:
            return [whole]
        for gap in reversed(list(SAFE_BREAK.finditer(text))):
            head = _marked(*_slice(text, styles, 0, gap.start()), self._marks)
            if self._columns(head[0]) <= COLUMNS:
                return [head, *self._fitted(*_slice(text, styles, gap.end(), len(text)))]
        return [(text, styles)]  # one phrase fills the row, and a mark would cut it

    def _continues(self, shown: ScreenRow, line: ScreenRow) -> bool:
        if line.place != shown.place or not line.text.startswith(shown.text):
            return False
        return not (self._spaces_words and _space_would_mislead(shown.text, line.text))

    def _columns(self, text: str) -> int:
        """Counts a column more for each mark, which may arrive after its word's space."""
        return len(text) + (len(CLOSING_MARK.findall(text)) if self._spaces_words else 0)


def _slice(text: str, styles: Styles, start: int, stop: int) -> tuple[str, Styles]:
    return text[start:stop], tuple((at - start, style) for at, style in styles if start <= at < stop)


def _marked(text: str, styles: Styles, marks: tuple[str, str]) -> tuple[str, Styles]:
    """Puts `marks` round each run of changed words. A closing mark stays outside, since it may come later."""
    opening, closing = marks
    runs = [list(run) for _, run in groupby(styles, itemgetter(1))]
    starts = [*(run[0][0] for run in runs), len(text)]
    marked, moved = text[: starts[0]], []
    for run, (start, stop) in zip(runs, pairwise(starts), strict=True):
        part = text[start:stop]
        if run[0][1] is Emphasis.CHANGED:
            words = part.rstrip(" .,;:?!") or part.rstrip()
            part, run = opening + words + closing + part.removeprefix(words), run[:1]
        moved += [(len(marked) + at - start, style) for at, style in run]
        marked += part
    return marked, tuple(moved)


def _space_would_mislead(shown: str, whole: str) -> bool:
    """A space after `shown` must not turn 25 into "2 5", nor set a mark adrift before a number: ". 5 mg"."""
    gained = whole.removeprefix(shown)
    splits_word = CLOSING_MARK.sub("", gained.partition(" ")[0])
    return bool(splits_word or re.match(r".?[.,] \d", shown[-1] + gained))
