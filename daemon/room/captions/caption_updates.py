"""How sentences, corrections and retractions are put to the patient."""

from dataclasses import replace

from daemon.protocol.events import SENTENCE_ENDS, SegmentEnd, Word
from daemon.room.captions.screens import Change, Erasure, Passage
from daemon.room.visit.utterance import NO_BREAK, Entry, Sentence, caption_of, events_of

CORRECTION, CONFIRMED, TYPED = "[Correction]", "[Confirmed]", "[Typed]"
IGNORE_LAST = "[Ignore the erased sentence: it was wrong]"
QUOTED_PHRASES = 6
LINE_END = SegmentEnd(0.0)


class Telling:
    """Nothing is put inside the sentence being spoken: that is erased, and starts again below."""

    def __init__(self) -> None:
        self.open: Sentence | None = None  # still being spoken
        self._last: Sentence | None = None  # whose words end the patient's text
        self._changes: list[Change] = []
        self._seen_before: dict[Sentence, list[Entry]] = {}  # those changes

    def changes(self) -> list[Change]:
        """Those not yet taken."""
        if self.open and self.open.shown and self._last is not self.open:
            self._changes.append(Erasure(self.open.id))
            self._tell(self.open, 0, is_sent=False)
        changes, self._changes, self._seen_before = self._changes, [], {}
        return changes

    def show(self, sentence: Sentence, count: int, *, is_sent: bool) -> None:
        """Up to its first `count` entries."""
        start = sentence.shown
        if start and self._last is not sentence:
            self.take_back(sentence)
            start = 0
        if not start and sentence.differs_from_seen:
            sentence.label = CORRECTION
        sentence.shown = count
        self._tell(sentence, start, is_sent=is_sent)

    def repeat(self, sentence: Sentence, label: str) -> None:
        """A correction stays one, whatever is confirmed in it later."""
        sentence.label = CORRECTION if sentence.label == CORRECTION else label
        self._changes.append(Erasure(sentence.id))
        self._tell(sentence, 0, is_sent=True)

    def correct_last_word(self, sentence: Sentence, word: Word) -> None:
        """For the recogniser, which is quick enough to need no new line."""
        if self._last is sentence:
            sentence.seen = sentence.entries[: sentence.shown]
            self._changes.append(Passage([word], sentence.id))
        else:
            self.repeat(sentence, CORRECTION)

    def renew_note(self, sentence: Sentence) -> None:
        """Its last entry is a note that still holds, and the rows may have cleared since it was shown."""
        if self._last is sentence and not sentence.is_held:
            self._changes.append(Passage([sentence.entries[-1].event], sentence.id, may_pin=False))

    def take_back(self, sentence: Sentence) -> None:
        if sentence.shown:
            self._changes.append(Erasure(sentence.id))
        sentence.shown, sentence.seen = 0, self._seen_before.get(sentence, sentence.seen)

    def withdraw(self, sentence: Sentence) -> None:
        self.take_back(sentence)
        if sentence.seen:
            label, *rest = (IGNORE_LAST if self._last is sentence else _ignore_earlier(sentence)).split(" ")
            words = [Word(each.replace(NO_BREAK, " "), 0.0, 0.0, 0.0) for each in rest]
            note = Passage([*words, LINE_END], sentence.rest_id, label, is_sent=True, may_pin=False)
            self._changes.append(note)
            self._last = None

    def end_line(self) -> None:
        self._changes.append(Passage([LINE_END]))

    def _tell(self, sentence: Sentence, start: int, *, is_sent: bool) -> None:
        self._seen_before.setdefault(sentence, sentence.seen)
        sentence.seen, self._last = sentence.entries[: sentence.shown], sentence
        passage = Passage(
            events_of(sentence.seen[start:]), sentence.id, "" if start else sentence.label, is_sent
        )
        is_over = sentence is not self.open and not sentence.is_held
        if is_over and (sentence.label or sentence.seen[-1].text not in SENTENCE_ENDS):
            passage = replace(passage, events=[*passage.events, LINE_END], is_over=True)
        self._changes.append(passage)


def _ignore_earlier(sentence: Sentence) -> str:
    """It is disowned at both ends, since either may be on screen alone."""
    phrases = caption_of(sentence.seen).rstrip(".,").split(" ")
    quoted = " ".join(phrases[:QUOTED_PHRASES]).rstrip(",")
    more = "..." if len(phrases) > QUOTED_PHRASES else ""
    return f'[Ignore "{quoted}{more}": that was wrong]'
