"""Keeps the latest sentence with a dose in view, after its rows have rolled away."""

from collections.abc import Iterable
from dataclasses import replace

from daemon.events import MARKS, Event, Gap, RecordEnd, Unclear, Word
from daemon.room.phrases import has_dose, phrases_of, with_marks_joined

FRESH_S = 1.0  # a gap this soon after a sentence has cut it short


class Pin:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._sentence: list[Event] = []
        self._ended_at: float | None = None
        self._pinned: tuple[str, ...] = ()
        self._is_pinned = False  # whether that is this sentence
        self._until = 0.0

    def add(self, events: Iterable[Event], now: float) -> None:
        for event in events:
            match event:
                case Word(text=text) if text in MARKS:
                    self._sentence.append(event)
                    self._ended_at = now
                    self._pin(now)
                case Word(corrects=str()):
                    self._correct(event, now)
                case Word() | Unclear() | Gap():
                    self._grow(event, now)
                case RecordEnd() if not self._is_pinned:
                    self._pin(now)

    def phrases(self, now: float) -> tuple[str, ...]:
        return self._pinned if now < self._until else ()

    def _grow(self, event: Event, now: float) -> None:
        if self._ended_at is not None and not (isinstance(event, Gap) and now - self._ended_at < FRESH_S):
            self._sentence, self._is_pinned = [], False
        self._sentence.append(event)
        self._ended_at = None
        if self._is_pinned:
            self._pin(now)
        elif has_dose(" ".join(self._phrases())):
            self._pinned = ()  # the older dose must not stand beside a newer one

    def _correct(self, word: Word, now: float) -> None:
        """Here the wrong word can simply go."""
        places = [
            n
            for n, each in enumerate(self._sentence)
            if isinstance(each, Word) and each.text == word.corrects
        ]
        if places:
            self._sentence[places[-1]] = replace(word, corrects=None)
            if self._is_pinned or self._ended_at is not None:
                self._pin(now)

    def _pin(self, now: float) -> None:
        phrases = self._phrases()
        if has_dose(" ".join(phrases)):
            self._pinned, self._is_pinned, self._until = phrases, True, now + self._seconds
        elif self._is_pinned:
            self._pinned, self._is_pinned = (), False

    def _phrases(self) -> tuple[str, ...]:
        return tuple(phrase.text for phrase in with_marks_joined(phrases_of(self._sentence)))
