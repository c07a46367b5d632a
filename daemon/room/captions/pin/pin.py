"""Keeps the latest instruction with a dose in view, after its rows have rolled away."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from daemon.protocol.events import MARKS, Gap, Unclear, Word
from daemon.room.captions.pin.instruction import ShownSentence, latest_instruction
from daemon.text.phrases import ends_row, phrases_of, with_marks_joined
from hw.text.numerals import rows_kept_apart
from hw.views import Layout

KEPT_SENTENCES = 40  # more than the doctor's page shows


class Pin:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._sentences: list[ShownSentence] = []  # in the order that they were first spoken
        self._phrases: tuple[str, ...] = ()
        self._said_at = 0.0
        self._rows: dict[Layout, tuple[str, ...]] = {}

    def add(
        self, words: Iterable[Word | Gap | Unclear], utterance: int, now: float, *, is_over: bool
    ) -> None:
        """Adds shown words. `is_over` means that they end their sentence, with or without a mark."""
        for word in words:
            if not (
                isinstance(word, Word) and word.corrects is not None and self._correct(word, utterance, now)
            ):
                self._extend(word, utterance, now)
        if is_over and (at := self._last_of(utterance)) is not None:
            self._sentences[at] = replace(self._sentences[at], is_over=True)
        self._review()

    def note_pause(self) -> None:
        self._sentences = [
            each if each.has_ended else replace(each, is_paused=True) for each in self._sentences
        ]
        self._review()

    def erase(self, utterance: int) -> None:
        """Marks an utterance as erased. Its words are kept, so that a dose they overruled does not return.

        The mere start of a sentence is forgotten, since that is erased to be held or to be shown again.
        """
        self._sentences = [
            replace(each, is_erased=True) if each.utterance == utterance else each
            for each in self._sentences
            if each.utterance != utterance or each.is_settled or each.cues.has_dose
        ]
        self._review()

    def forget(self, utterance: int) -> None:
        """Drops an utterance whose words now belong to another."""
        self._sentences = [each for each in self._sentences if each.utterance != utterance]
        self._review()

    def rows(self, layout: Layout, now: float) -> tuple[str, ...]:
        if now >= self._said_at + self.seconds:
            return ()
        if layout not in self._rows:
            self._rows[layout] = _wrapped(self._phrases, layout)
        return self._rows[layout]

    def _last_of(self, utterance: int) -> int | None:
        return max((n for n, each in enumerate(self._sentences) if each.utterance == utterance), default=None)

    def _extend(self, event: Word | Gap | Unclear, utterance: int, now: float) -> None:
        self._sentences = [
            each for each in self._sentences if not (each.utterance == utterance and each.is_erased)
        ]
        at = self._last_of(utterance)
        if at is None or self._sentences[at].has_ended:
            if not (isinstance(event, Word) and event.text in MARKS):
                told = [*self._sentences, ShownSentence(utterance, now, now, (event,))]
                self._sentences = sorted(told, key=lambda each: each.utterance)[-KEPT_SENTENCES:]
        else:
            events = (*self._sentences[at].events, event)
            self._sentences[at] = replace(self._sentences[at], events=events, grown=now, is_paused=False)

    def _correct(self, word: Word, utterance: int, now: float) -> bool:
        """Replaces the misheard word that `word` corrects. Returns False if there is none."""
        if (at := self._last_of(utterance)) is not None:
            events = list(self._sentences[at].events)
            for n, old in reversed(list(enumerate(events))):
                if isinstance(old, Word) and old.text == word.corrects:
                    events[n] = replace(word, corrects=None, replaces=word.replaces or old.replaces)
                    self._sentences[at] = replace(self._sentences[at], events=tuple(events), grown=now)
                    return True
        return False

    def _review(self) -> None:
        self._phrases, self._rows = (), {}
        if instruction := latest_instruction(self._sentences):
            self._phrases = tuple(each.written for each in with_marks_joined(phrases_of(instruction.words)))
            self._said_at = instruction.said_at


def may_overrule(events: Iterable[Word | Gap | Unclear]) -> bool:
    """Whether a sentence may replace the pin, add to it or take it down."""
    sentence = ShownSentence(0, 0.0, 0.0, tuple(events))
    cues = sentence.cues
    return sentence.has_hole or cues.has_dose or cues.may_overrule or cues.may_qualify_last


def _wrapped(phrases: Sequence[str], layout: Layout) -> tuple[str, ...]:
    """Wraps the instruction into rows, or returns none if it does not all fit."""
    rows: list[str] = []
    for phrase in phrases:
        if rows and not ends_row(rows[-1]) and layout.width(longer := f"{rows[-1]} {phrase}") <= 1:
            rows[-1] = longer
        else:
            rows.append(phrase)
    fits = len(rows) <= layout.pinned_rows and all(layout.width(row) <= 1 for row in rows)
    return tuple(rows_kept_apart(rows)) if fits else ()
