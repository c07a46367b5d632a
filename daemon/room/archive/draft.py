"""One transcript while it is being taken: which words belong in it, and the records that say so."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from daemon.protocol.events import MARKS, SENTENCE_ENDS, Gap, Speaker, Unclear, Word
from daemon.room.archive.file_format import Fate, SavedEvent, SavedUtterance, SavedWord, SaveState
from daemon.room.visit.utterance import Sentence
from daemon.text.phrases import MISSING, belong_together, note_of, phrase_of

LONGEST_PAUSE_S, LONGEST_SENTENCE = 2.5, 100  # of the patient's, with no mark


@dataclass(frozen=True)
class Heard:
    """One of a sentence's entries before any edit, which loses both of these."""

    at: float
    text: str
    is_typed_in_pause: bool = False  # which stops the listening, but not the doctor's lines


class TranscriptDraft:
    """Times are the machine's monotonic clock, and in a record, seconds since `began`."""

    def __init__(self, began: float) -> None:
        self.began = began
        self._spans: list[tuple[float, float]] = []  # in which speech may be kept
        self._patient_numbers = count(-1, -1)  # the doctor's sentences have their own, from 1 up
        self._patients: SavedUtterance | None = None  # their unfinished sentence

    @property
    def since(self) -> float | None:
        """Unless it is now leaving speech out."""
        return self._spans[-1][0] if self._spans and self._spans[-1][1] == math.inf else None

    def note(self, what: SaveState, now: float) -> SavedEvent:
        now = max(now, self.began)
        if what is SaveState.RESUMED:
            self._spans.append((now, math.inf))
        elif self.since is not None:
            self._spans[-1] = self.since, now
        return SavedEvent(now - self.began, what)

    def doctors(self, sentence: Sentence, heard: Sequence[Heard]) -> SavedUtterance | None:
        """None if no word of it was spoken while the transcript was on."""
        kept: list[bool] = []
        for entry, first in zip(sentence.entries, heard, strict=True):
            follows = kept and (first.text in MARKS or (isinstance(entry.event, Gap) and kept[-1]))
            kept.append(kept[-1] if follows else first.is_typed_in_pause or self._covers(first.at))
        times = [first.at - self.began for first, is_kept in zip(heard, kept, strict=True) if is_kept]
        if not times:
            return None
        parts = []
        for entry, first, is_kept in zip(sentence.entries[: sentence.shown], heard, kept, strict=False):
            part = SavedWord(entry.written, bool(entry.stake), entry.is_doubtful, entry.text != first.text)
            parts.append(part if is_kept else SavedWord(MISSING))  # which may have had a "not"
        fate = Fate.HELD if sentence.is_held else Fate.TOLD
        if sentence.is_withdrawn:
            fate = Fate.WITHDRAWN if sentence.seen else Fate.DROPPED
        return SavedUtterance(
            sentence.id, Speaker.DOCTOR, times[0], times[-1], _joined(parts), fate, sentence.is_typed
        )

    def patients(self, events: Iterable[Word | Gap | Unclear]) -> Iterator[SavedUtterance]:
        for event in events:
            if isinstance(event, Gap):
                at, part = event.shown, SavedWord(MISSING)
            elif isinstance(event, Unclear):
                at, part = event.start, SavedWord(note_of(event))
            else:
                at, part = event.start, SavedWord(phrase_of(event).text, bool(event.stake), event.doubtful)
            start, said, is_mark = at - self.began, self._patients, part.text in MARKS
            if not (said if is_mark else self._covers(at)):
                continue
            if not said or (not is_mark and start - said.end > LONGEST_PAUSE_S):
                said = SavedUtterance(next(self._patient_numbers), Speaker.PATIENT, start, start, ())
            said = replace(said, end=start, parts=_joined([*said.parts, part]))
            is_over = part.text in SENTENCE_ENDS or len(said.parts) >= LONGEST_SENTENCE
            self._patients = None if is_over else said
            yield said

    def _covers(self, at: float) -> bool:
        return any(since <= at < until for since, until in reversed(self._spans))


def _joined(parts: Iterable[SavedWord]) -> tuple[SavedWord, ...]:
    """A number with its unit, so that no note comes between them."""
    joined: list[SavedWord] = []
    for part in parts:
        if joined and belong_together((last := joined[-1]).text, part.text):
            is_doubtful = last.is_doubtful or part.is_doubtful
            joined[-1] = SavedWord(
                f"{last.text} {part.text}", True, is_doubtful, last.is_corrected or part.is_corrected
            )
        elif not (joined and joined[-1].text == part.text == MISSING):
            joined.append(part)
    return tuple(joined)
