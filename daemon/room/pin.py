"""Keeps the latest sentence with a dose in view, after its rows have rolled away."""

import re
from collections.abc import Iterable
from dataclasses import replace

from daemon.events import MARKS, Event, Gap, RecordEnd, Unclear, Word
from daemon.room.phrases import NUMBER, Phrase, has_dose, phrases_of, with_marks_joined
from daemon.writing.measures import DURATIONS

# A pin must not outlast "sorry, I mean 15" or "no, don't take that".
SECOND_THOUGHTS = re.compile(
    r"^no\b|\b(?:sorry|i meant?|actually|instead|rather|wait|scratch|mistake|wrong|forget|ignore)\b"
    r"|\b(?:stop|skip|hold|cancel|discontinue)\b"
    r"|(?:\bnot|n't|\bnever) (?:take|use|give|inject|start|do)\b"
    rf"|(?:{NUMBER})(?:[.?]?$| (?!{'|'.join(DURATIONS)}))",
    re.IGNORECASE,
)


class Pin:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._block = self._decided_by = 0  # this sentence's, and the latest that put up or took down a pin
        self._sentence: list[Word] = []
        self._is_whole = True  # a sentence with a hole in it could lack a "not"
        self._is_pinned = False  # whether the pin is this sentence
        self._pinned: tuple[str, ...] = ()
        self._until = 0.0

    def add(self, events: Iterable[Event], block: int, now: float) -> None:
        for event in events:
            match event:
                case Word(corrects=str()) if block == self._block:
                    self._correct(event)
                case Word():
                    self._begin_if_ended(block)
                    self._sentence.append(event)
                case Unclear() | Gap():
                    self._begin_if_ended(block)
                    self._is_whole = False
                    self._take_down()
                case RecordEnd() if not self._is_pinned:
                    pass
                case _:
                    continue
            self._review(now, is_settled=self._has_ended or isinstance(event, RecordEnd))

    def erase(self, block: int) -> None:
        if block == self._decided_by:
            self._pinned = ()
        if block == self._block:
            self._begin(block)

    def phrases(self, now: float) -> tuple[str, ...]:
        return self._pinned if now < self._until else ()

    @property
    def _has_ended(self) -> bool:
        return bool(self._sentence) and self._sentence[-1].text in MARKS

    def _begin_if_ended(self, block: int) -> None:
        if self._has_ended or block != self._block:
            self._begin(block)

    def _begin(self, block: int) -> None:
        self._block, self._sentence, self._is_whole, self._is_pinned = block, [], True, False

    def _correct(self, word: Word) -> None:
        """Here the wrong word can simply go."""
        places = [n for n, each in enumerate(self._sentence) if each.text == word.corrects]
        if places:
            self._sentence[places[-1]] = replace(word, corrects=None)

    def _review(self, now: float, *, is_settled: bool) -> None:
        phrases = with_marks_joined(phrases_of(self._sentence))
        text = _without_doubts(phrases)
        is_dose = has_dose(text)
        is_latest = self._block >= self._decided_by  # an old sentence, corrected, may have been overruled
        if is_dose and self._is_whole and is_latest and (is_settled or self._is_pinned):
            self._pinned, self._is_pinned = tuple(phrase.written for phrase in phrases), True
            self._decided_by, self._until = self._block, now + self.seconds
        elif is_dose or self._is_pinned or (is_settled and SECOND_THOUGHTS.search(text)):
            self._take_down()

    def _take_down(self) -> None:
        self._pinned, self._is_pinned, self._decided_by = (), False, max(self._block, self._decided_by)


def may_overrule(sentence: Iterable[Event]) -> bool:
    """Whether it would replace the pin or take it down."""
    text = _without_doubts(with_marks_joined(phrases_of(sentence)))
    return has_dose(text) or SECOND_THOUGHTS.search(text) is not None


def _without_doubts(phrases: Iterable[Phrase]) -> str:
    return " ".join(phrase.text + phrase.closing for phrase in phrases)
