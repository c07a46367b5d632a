"""Roll-up captions for one output. A row only grows; to take words back, all are drawn anew."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from daemon.common.clock import NEVER
from daemon.protocol.events import COMMA, MARKS
from daemon.settings import ReadingSettings
from daemon.text.doses import belong_together, ends_in_number
from daemon.text.phrases import ANOTHER_LANGUAGE, MISSING, NEW_LINE, Phrase, cut_to_fit, ends_row
from hw.text.numerals import SEPARATOR, kept_apart
from hw.views import BEING_SAVED, Layout, Rating, Row

MARKERS = "[  ]"  # the most room that an encoder takes to mark a changed phrase
LONGEST_UNIT = " suppositories"
NOTICE_WAIT_S = 1.5  # how long a notice waits for full rows to be read
PATIENCE_S = 2.0  # once words have waited this long, rows leave sooner, or the lag would grow without end
SENT_WORD_S = 0.3  # the doctor's own text comes all at once, so it is rolled at a reader's pace
SAVING_ROW, SAVING_TAG, SAVING_ID = f"[{BEING_SAVED}]", "[Saving]", -1
LEGEND_ID = -2

WORDINGS = ("[?] = may be wrong: please ask", "[?] = may be wrong", "[?] = unsure")


class _Piece(NamedTuple):
    phrase: Phrase
    utterance: int
    since: float
    is_sent: bool
    label: str = ""  # that must be on screen when this changed phrase appears


@dataclass(frozen=True)
class _Line:
    pieces: tuple[_Piece, ...]
    grown: float  # when it got its last word, or when a reader of sent text will reach that

    @cached_property
    def text(self) -> str:
        return " ".join(piece.phrase.written for piece in self.pieces)

    @cached_property
    def ratings(self) -> tuple[Rating, ...]:
        ratings, offset = [], 0
        for piece in self.pieces:
            ratings += piece.phrase.ratings_from(offset)
            offset += len(piece.phrase.written) + 1
        return tuple(ratings)

    @property
    def is_tagged(self) -> bool:
        return self.pieces[0].utterance == SAVING_ID

    @property
    def is_legend(self) -> bool:
        return self.pieces[0].utterance == LEGEND_ID

    def ending_in(self, phrase: Phrase) -> "_Line":
        return _Line((*self.pieces[:-1], self.pieces[-1]._replace(phrase=phrase)), self.grown)


class RollUp:
    def __init__(self, layout: Layout, reading: ReadingSettings) -> None:
        self.layout, self._reading = layout, reading
        self._waiting: deque[_Piece] = deque()
        self._lines: deque[_Line] = deque()
        self._first_number = 0
        self._notice = ""
        self._wants_new_line = False
        self._sent_read_at = NEVER
        self._is_saving = False
        self._legend = Legend(layout)

    @property
    def says_saving(self) -> bool:
        return self._is_saving and not self._lacks_tag

    def set_saving(self, is_saving: bool) -> None:
        """An output with no badge says in a row that it is saving, and then in a tag when that rolls off."""
        if self._is_saving and not is_saving:
            self.erase(SAVING_ID)
        self._is_saving = is_saving

    def add(
        self, phrases: Iterable[Phrase], utterance: int, now: float, *, is_sent: bool, label: str = ""
    ) -> None:
        for phrase in phrases:
            piece = _Piece(phrase, utterance, now, is_sent, label * phrase.is_changed)
            if phrase.text in (MISSING, ANOTHER_LANGUAGE) and self._ends_in(phrase.text):
                self._keep_last_row(now)
                continue
            if number := self._take_back_number(piece):
                phrase = number.joined(phrase)
            self._waiting += [piece._replace(phrase=part) for part in cut_to_fit(phrase, self.layout)]

    def erase(self, utterance: int) -> None:
        self._waiting = deque(
            each for each in self._waiting if each.utterance != utterance or each.phrase.text == NEW_LINE
        )
        self._keep_only(
            [[each for each in line.pieces if each.utterance != utterance] for line in self._lines]
        )
        # Left under another sentence, the legend would seem to cast doubt on that one.
        if self._legend.marked_utterances == {utterance}:
            self.erase(LEGEND_ID)
        self._legend.marked_utterances.discard(utterance)

    def begin_visit(self) -> None:
        self._clear()
        self._legend = Legend(self.layout)

    def rows(self, now: float, notice: str = "") -> tuple[Row, ...]:
        """Returns the rows to show. A notice takes only a free row, so that it never splits a sentence."""
        has_grown = False
        self._legend.is_read |= any(line.is_legend and self._is_read(line, now) for line in self._lines)
        while self._waiting and self._place(self._next_piece(), now):
            has_grown |= self._waiting.popleft().phrase.text != NEW_LINE
            if not self.layout.is_paced:
                self._add_legend(now, notice)
        has_grown |= not self._waiting and self._add_legend(now, notice)
        has_grown |= self._add_saving_row(now)
        if notice and len(self._lines) == self.layout.rows:
            self.erase(LEGEND_ID)
        is_full = len(self._lines) == self.layout.rows
        stays_s = NOTICE_WAIT_S if notice and is_full else self._reading.clear_seconds
        has_words = any(line.text != SAVING_ROW for line in self._lines)
        if has_words and not self._waiting and now - self._lines[-1].grown >= stays_s:
            self._clear()
            self._add_legend(now, notice)
            self._add_saving_row(now)
        elif is_full:
            notice = ""
        if self._notice and (has_grown or notice != self._notice):
            self._redraw()
        self._notice = notice
        rows = [
            Row(n, line.text, line.is_legend, line.ratings)
            for n, line in enumerate(self._lines, self._first_number)
        ]
        return (*rows, Row(self._first_number + len(rows), notice, is_notice=True)) if notice else tuple(rows)

    @property
    def _lacks_tag(self) -> bool:
        needs_tag = self._is_saving and not self.layout.has_badge
        return needs_tag and not any(line.is_tagged for line in self._lines)

    def _clear(self) -> None:
        self._waiting.clear()
        self._redraw()
        self._lines.clear()
        self._sent_read_at = NEVER

    def _ends_in(self, note: str) -> bool:
        pieces = (*(piece for line in self._lines for piece in line.pieces), *self._waiting)
        return " ".join(each.phrase.written for each in pieces if each.phrase.text != NEW_LINE).endswith(note)

    def _keep_last_row(self, now: float) -> None:
        if self._lines and not self._waiting:
            self._lines[-1] = replace(self._lines[-1], grown=max(now, self._lines[-1].grown))

    def _is_read(self, line: _Line, now: float) -> bool:
        return now - line.grown >= self._reading.hold_seconds

    def _add_legend(self, now: float, notice: str) -> bool:
        """Adds the legend between sentences, if a row is then left for the next words or the notice."""
        if not self._legend.is_due or any(line.is_legend for line in self._lines):
            return False
        spoken = [piece for line in self._lines for piece in line.pieces if piece.utterance != SAVING_ID]
        if spoken and not spoken[-1].phrase.ends_sentence:
            return False
        in_the_way = list(self._lines)[: max(0, len(self._lines) + 2 - self.layout.rows)]
        if any(notice or not self._is_read(line, now) for line in in_the_way):
            return False
        return self._add_row(_Piece(Phrase(self._legend.text), LEGEND_ID, now, False), now)

    def _add_saving_row(self, now: float) -> bool:
        """Adds the row that says a transcript is on, but never between a number and its unit."""
        if not self._lacks_tag or self._waiting:
            return False
        last = self._lines[-1] if self._lines else None
        awaits_unit = last and ends_in_number(last.text) and now - last.grown < PATIENCE_S
        return not awaits_unit and self._add_row(_Piece(Phrase(SAVING_ROW), SAVING_ID, now, False), now)

    def _add_row(self, piece: _Piece, now: float) -> bool:
        """Adds a row that holds only `piece`, if there is room."""
        if not self._make_room(piece, now):
            return False
        self._lines.append(_Line((piece,), now))
        self._wants_new_line = True
        return True

    def _take_back_number(self, unit: _Piece) -> Phrase | None:
        """Removes and returns the number before a late unit, if one mark of doubt must follow them both."""
        waiting = next((each for each in reversed(self._waiting) if each.phrase.text != NEW_LINE), None)
        last = waiting or (self._lines[-1].pieces[-1] if self._lines else None)
        if not last or last.utterance != unit.utterance or not last.phrase.goes_with(unit.phrase):
            return None
        if not (last.phrase.is_doubtful or unit.phrase.is_doubtful):
            return None
        if waiting:
            while self._waiting.pop() is not waiting:
                pass
        elif not last.phrase.is_doubtful and self._may_follow(self._lines[-1], unit):
            return None
        else:
            *upper, lowest = (list(line.pieces) for line in self._lines)
            self._keep_only([*upper, lowest[:-1]])
            self._waiting.clear()
            self._wants_new_line = len(lowest) == 1
        return last.phrase

    def _keep_only(self, rows: list[list[_Piece]]) -> None:
        if sum(map(len, rows)) < sum(len(line.pieces) for line in self._lines):
            self._redraw()
            kept = zip(rows, self._lines, strict=True)
            self._lines = deque(_Line(tuple(pieces), line.grown) for pieces, line in kept if pieces)
            self._wants_new_line = True

    def _next_piece(self) -> _Piece:
        """The first that waits, unless it is a changed phrase and must have its label repeated before it."""
        piece, lines = self._waiting[0], list(self._lines)
        if not piece.label:
            return piece
        rolls = len(lines) == self.layout.rows and not self._may_follow(lines[-1], piece)
        staying = [
            each for line in lines[rolls:] for each in line.pieces if each.utterance == piece.utterance
        ]
        if piece.label not in " ".join(each.phrase.text for each in staying):
            label = [Phrase(NEW_LINE), *cut_to_fit(Phrase(piece.label), self.layout)]
            self._waiting[0] = piece = piece._replace(label="")
            self._waiting.extendleft(piece._replace(phrase=each) for each in reversed(label))
        return self._waiting[0]

    def _place(self, piece: _Piece, now: float) -> bool:
        """Puts a piece on a row. Returns False if it must wait for the top row to be read."""
        text, line = piece.phrase.text, self._lines[-1] if self._lines else None
        if text == NEW_LINE:
            self._wants_new_line = True
        elif text in MARKS:
            # After another utterance's words, a full stop could pass for a decimal point.
            if line and line.pieces[-1].utterance == piece.utterance:
                self._close_last_row(text)
        else:
            follows = line is not None and self._may_follow(line, piece)
            self._keep_numerals_apart(text, " " if follows else NEW_LINE)
            if follows:
                pieces = (*self._lines.pop().pieces, piece)
            elif not self._make_room(piece, now):
                return False
            elif self._lacks_tag:
                self._lines.append(_Line((_Piece(Phrase(SAVING_TAG), SAVING_ID, now, False),), now))
                self._wants_new_line = False
                return self._place(piece, now)
            else:
                pieces = (piece,)
            if piece.is_sent:
                self._sent_read_at = max(now, self._sent_read_at) + SENT_WORD_S * len(text.split())
            self._lines.append(_Line(pieces, max(now, self._sent_read_at)))
            self._wants_new_line = False
            if piece.phrase.is_doubtful:
                self._legend.marked_utterances.add(piece.utterance)
        return True

    def _close_last_row(self, mark: str) -> None:
        line = self._lines[-1]
        self._lines[-1] = line.ending_in(line.pieces[-1].phrase.closed_by(mark))
        if not self._lines[-1].text.startswith(line.text):
            self._redraw()

    def _keep_numerals_apart(self, text: str, gap: str) -> None:
        """Changes the last row's final comma if `gap` and `text` after it would read as one number."""
        last = self._lines[-1].pieces[-1].phrase if self._lines else None
        if (
            last
            and last.closing == COMMA
            and not kept_apart(last.written + gap + text).startswith(last.written)
        ):
            self._close_last_row(SEPARATOR)

    def _make_room(self, piece: _Piece, now: float) -> bool:
        if len(self._lines) == self.layout.rows:
            hurry = max(1.0, (now - max(piece.since, self._sent_read_at)) / PATIENCE_S)
            is_unread = now - self._lines[0].grown < self._reading.hold_seconds / hurry
            if is_unread and not self._lines[0].is_legend:
                self.erase(LEGEND_ID)  # no word waits for the legend, which returns if unread
                return len(self._lines) < self.layout.rows
            self._lines.popleft()
            self._first_number += 1
        return True

    def _may_follow(self, line: _Line, piece: _Piece) -> bool:
        last, phrase = line.pieces[-1], piece.phrase
        if line.is_legend:
            return False
        is_unit = last.phrase.goes_with(phrase) or belong_together(line.text, phrase.text)  # or "half a"
        spare = MARKERS * sum(each.phrase.is_changed for each in (*line.pieces, piece)) * self.layout.is_paced
        if is_unit and last.utterance == piece.utterance:
            return self.layout.width(f"{line.text} {phrase.written}{spare}?") <= self.layout.widest
        later = (each.phrase for each in self._waiting if each is not piece and each.phrase.text != NEW_LINE)
        following = next(later, None)
        awaits_unit = ends_in_number(phrase.text) and (following is None or phrase.goes_with(following))
        whole = f"{line.text} {phrase.written}{LONGEST_UNIT if awaits_unit else ''}{spare}?"
        return not (self._wants_new_line or ends_row(line.text)) and self.layout.width(whole) <= 1

    def _redraw(self) -> None:
        """Renumbers the rows. An encoder can only add to its last row, and this tells it to start again."""
        self._first_number += len(self._lines) + bool(self._notice)


class Legend:
    """The row that explains the mark of doubt. It is shown until the patient has had time to read it."""

    def __init__(self, layout: Layout) -> None:
        self.text = next((each for each in WORDINGS if layout.width(each) <= 1), WORDINGS[-1])
        self.is_read = False
        self.marked_utterances: set[int] = set()  # those with a mark of doubt, less any erased

    @property
    def is_due(self) -> bool:
        return bool(self.marked_utterances) and not self.is_read
