"""Turns events into the text that a reader sees, in phrases that no line may break."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from daemon.protocol.events import MARKS, SENTENCE_ENDS, Event, Gap, NewVisit, SegmentEnd, Unclear, Word
from daemon.text.doses import belong_together, ends_in_number
from daemon.text.negations import is_negation
from hw.views import Layout, Rating

UNCLEAR, MISSING, NEW_LINE = "[unclear]", "[words missing]", "\n"
ANOTHER_LANGUAGE, CORRECTION_START = "[another language]", "[correction: "
DOUBT = " [?]"
LAST_WORD_AND_MARK = re.compile(r"([\w']+)]?(?: \[\?])?[.,?]+$")


@dataclass(frozen=True)
class Phrase:
    text: str
    start: float = 0.0
    end: float = 0.0
    is_doubtful: bool = False
    ratings: tuple[Rating, ...] = ()
    closing: str = ""  # the mark that follows it

    @property
    def written(self) -> str:
        return self.text + DOUBT * self.is_doubtful + self.closing

    @property
    def ends_sentence(self) -> bool:
        return self.closing in SENTENCE_ENDS

    @property
    def is_changed(self) -> bool:
        return any(each.is_changed for each in self.ratings)

    def as_changed(self) -> "Phrase":
        return self if self.text in MARKS else replace(self, ratings=(Rating(0, len(self.text), 1.0, True),))

    def closed_by(self, mark: str) -> "Phrase":
        """Adds a closing mark. Where a deleted word leaves two marks, a comma gives way."""
        return self if self.ends_sentence else replace(self, closing=mark)

    def goes_with(self, following: "Phrase") -> bool:
        return not self.closing and belong_together(self.text, following.text)

    def joined(self, following: "Phrase") -> "Phrase":
        ratings = (*self.ratings, *following.ratings_from(len(self.text) + 1))
        is_doubtful = self.is_doubtful or following.is_doubtful
        return Phrase(f"{self.text} {following.text}", self.start, following.end, is_doubtful, ratings)

    def ratings_from(self, offset: int) -> list[Rating]:
        return [replace(each, start=each.start + offset, stop=each.stop + offset) for each in self.ratings]

    def part(self, start: int, stop: int, hyphen: str = "") -> "Phrase":
        """A slice of the phrase. It keeps any doubt mark, since it may be on screen without the rest."""
        ratings = tuple(
            replace(each, start=max(each.start, 0), stop=min(each.stop, stop - start))
            for each in self.ratings_from(-start)
            if each.stop > 0 and each.start < stop - start
        )
        closing = self.closing if stop == len(self.text) else ""
        return replace(self, text=self.text[start:stop] + hyphen, ratings=ratings, closing=closing)


def phrase_of(word: Word) -> Phrase:
    """Brackets a correction, so that it reads as neither a second dose nor an extra "not"."""
    is_correction = word.corrects is not None or word.replaces is not None
    text = f"{CORRECTION_START}{word.text}]" if is_correction else word.text
    ratings = () if word.confidence is None or text in MARKS else (Rating(0, len(text), word.confidence),)
    return Phrase(text, word.start, word.end, word.doubtful, ratings)


def text_of(word: Word) -> str:
    return phrase_of(word).written


def note_of(event: Gap | Unclear) -> str:
    return MISSING if isinstance(event, Gap) else ANOTHER_LANGUAGE if event.another_language else UNCLEAR


def is_another_language(event: Event) -> bool:
    return isinstance(event, Unclear) and event.another_language


def with_another_language_once(events: Iterable[Event]) -> Iterator[Event]:
    """Drops repeats of [another language], until a word or another note comes between."""
    was_noted = False
    for event in events:
        if not (was_noted and is_another_language(event)):
            yield event
        if isinstance(event, Gap | Unclear | NewVisit) or (
            isinstance(event, Word) and event.text not in MARKS
        ):
            was_noted = is_another_language(event)


def phrases_of(events: Iterable[Event]) -> list[Phrase]:
    """Joins each number to its unit. A punctuation mark and NEW_LINE are phrases of their own."""
    phrases: list[Phrase] = []
    for event in with_another_language_once(events):
        match event:
            case Word():
                phrase = phrase_of(event)
                is_unit = phrases and phrases[-1].goes_with(phrase)
                phrases.append(phrases.pop().joined(phrase) if is_unit else phrase)
            case Unclear():
                phrases.append(Phrase(note_of(event), event.start, event.start))
            case Gap():
                phrases.append(Phrase(MISSING, event.shown, event.shown))
            case SegmentEnd():
                phrases.append(Phrase(NEW_LINE, event.shown, event.shown))
    return phrases


def with_marks_joined(phrases: Iterable[Phrase]) -> list[Phrase]:
    """Attaches each punctuation mark to the phrase before it, for text that is laid out whole."""
    joined: list[Phrase] = []
    for phrase in phrases:
        if phrase.text not in MARKS:
            joined.append(phrase)
            continue
        at = next((n for n in reversed(range(len(joined))) if joined[n].text != NEW_LINE), None)
        if at is not None:
            joined[at] = joined[at].closed_by(phrase.text)
    return joined


def with_doubts_whole(events: Iterable[Event]) -> Iterator[Event]:
    """Holds a doubtful number until its unit can join it, for outputs that cannot take text back."""
    number: Word | None = None
    for event in events:
        if number and isinstance(event, Word) and phrase_of(number).goes_with(phrase_of(event)):
            event, number = replace(number, text=f"{number.text} {event.text}", end=event.end), None
        elif number and isinstance(event, Word | SegmentEnd | Gap | Unclear | NewVisit):
            yield number
            number = None
        if isinstance(event, Word) and event.doubtful and ends_in_number(event.text):
            number = event
        else:
            yield event
    if number:
        yield number


def ends_row(text: str) -> bool:
    """Whether a row must end here: "No, surgery" on one row is one dot from its opposite."""
    last = LAST_WORD_AND_MARK.search(text)
    return last is not None and is_negation(last[1].lower())


def cut_to_fit(phrase: Phrase, layout: Layout) -> Iterator[Phrase]:
    """Splits a phrase that is wider than a row where that does least harm, leaving room for a mark."""
    text, length = phrase.text, len(phrase.text)
    if length <= 2 or (width := layout.width(phrase.written + (phrase.closing == "") * "?")) <= 1:
        yield phrase
        return
    spaces = [at for at in range(1, length - 1) if text[at] == " "]
    harmless = [at for at in spaces if not belong_together(text[:at], text[at + 1 :])]
    if not harmless and width <= layout.widest:
        yield phrase
        return
    if spaces:
        at = min(harmless or spaces, key=lambda at: max(at, length - at - 1))
        halves = phrase.part(0, at), phrase.part(at + 1, length)
    else:
        halves = phrase.part(0, length // 2, hyphen="-"), phrase.part(length // 2, length)
    for half in halves:
        yield from cut_to_fit(half, layout)
