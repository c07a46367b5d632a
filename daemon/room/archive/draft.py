"""One transcript while it is being saved: which of the log's words belong in it, and in what form."""

from collections.abc import Iterable, Iterator

from daemon.protocol.events import MARKS, Gap, Speaker, Unclear, Word
from daemon.protocol.ids import TranscriptId, UtteranceId, new_id
from daemon.room.archive.file_format import Fate, SavedEvent, SavedUtterance, SavedWord, SaveState
from daemon.room.archive.removals import Removals, is_mark
from daemon.room.visit.log import VisitLog
from daemon.room.visit.utterance import LogWord, Utterance
from daemon.text.doses import belong_together
from daemon.text.phrases import MISSING


class TranscriptDraft:
    """Times here are those of the monotonic clock. Saved times are seconds since `began`."""

    def __init__(self, began: float, log: VisitLog) -> None:
        self.id, self.began, self.log = new_id(TranscriptId), began, log
        self._states: list[tuple[float, SaveState]] = []  # each state, with the time that it began
        self._saved: dict[UtteranceId, float] = {}  # when each saved utterance of the doctor's began
        self._removals = Removals()

    @property
    def state(self) -> SaveState | None:
        return self._states[-1][1] if self._states else None

    @property
    def saving_since(self) -> float | None:
        """When saving last resumed, or None while speech is being left out."""
        return self._states[-1][0] if self.state is SaveState.RESUMED else None

    def enter(self, state: SaveState, now: float) -> SavedEvent:
        self._states.append((now := max(now, self.began), state))
        return SavedEvent(now - self.began, state)

    def covers(self, at: float, *, is_typed: bool = False) -> bool:
        """Whether words of that moment may be saved. A pause stops the listening, but not typed lines."""
        state = next((state for since, state in reversed(self._states) if since <= at), None)
        return state is SaveState.RESUMED or (is_typed and state is SaveState.PAUSED)

    def may_keep(self, event: Word | Gap | Unclear) -> bool:
        """Whether an event of the patient's may be saved. A punctuation mark goes with the word before it."""
        is_mark = isinstance(event, Word) and event.text in MARKS
        return is_mark or self.covers(event.shown if isinstance(event, Gap) else event.start)

    def saved_form(self, utterance: Utterance, now: float) -> SavedUtterance | None:
        """Returns the record to save, or None if the utterance has no place in the transcript."""
        kept = self._kept(utterance)
        starts = [word.start for word, is_kept in zip(utterance.words, kept, strict=True) if is_kept]
        if utterance.speaker is Speaker.DOCTOR:
            is_seen = bool(utterance.last_shown) and self.covers(now, is_typed=True)
            if not (starts or is_seen or utterance.id in self._saved):
                return None
            self._saved.setdefault(utterance.id, utterance.words[0].start if utterance.words else now)
            parts, fate = _joined(self._shown_parts(utterance, kept)), _fate_of(utterance)
        elif starts:
            parts, fate = _joined(map(_saved_word, utterance.words, kept)), Fate.TOLD
        else:
            return None
        times = starts or [self._saved[utterance.id]]
        start, end = (max(0.0, each - self.began) for each in (times[0], times[-1]))
        return SavedUtterance(
            utterance.id,
            utterance.speaker,
            start,
            end,
            parts,
            fate,
            utterance.is_typed,
            is_unsaved=not starts,
        )

    def _kept(self, utterance: Utterance) -> list[bool]:
        """Whether each word may be saved."""
        kept: list[bool] = []
        for word in utterance.words:
            follows = kept and (word.original_text in MARKS or (isinstance(word.current, Gap) and kept[-1]))
            kept.append(kept[-1] if follows else self.covers(word.start, is_typed=utterance.is_typed))
        return kept

    def _shown_parts(self, utterance: Utterance, kept: list[bool]) -> Iterator[SavedWord]:
        """The words that the patient has, with an empty part wherever one was deleted."""
        if not (utterance.shown or utterance.is_held):
            return
        removed_after = self._removals.update(utterance.words)
        shown = utterance.words[: utterance.shown]
        parts = list(map(_saved_word, shown, kept))
        for at, word in enumerate((None, *shown) if shown else ()):
            if word and (word.text or not is_mark(word)):
                yield parts[at - 1]
            # A removal beside a corrected word is part of that correction, which has its own mark.
            is_marked = any(
                each.is_corrected and each.text not in MARKS for each in parts[max(0, at - 1) : at + 1]
            )
            if (word.id if word else None) in removed_after and any(kept) and not is_marked:
                yield SavedWord("", is_corrected=True)


def _saved_word(word: LogWord, is_kept: bool) -> SavedWord:
    if not is_kept:
        return SavedWord(MISSING)  # the part that is left out may have had a "not"
    return SavedWord(word.written, bool(word.stake), word.is_doubtful, word.text != word.original_text)


def _fate_of(utterance: Utterance) -> Fate:
    if utterance.is_withdrawn:
        return Fate.WITHDRAWN if utterance.last_shown else Fate.DROPPED
    return Fate.HELD if utterance.is_held else Fate.TOLD


def _joined(words: Iterable[SavedWord]) -> tuple[SavedWord, ...]:
    """Joins each number to its unit, so that no note comes between them."""
    joined: list[SavedWord] = []
    for word in words:
        if joined and belong_together((last := joined[-1]).text, word.text):
            is_doubtful = last.is_doubtful or word.is_doubtful
            is_corrected = last.is_corrected or word.is_corrected
            joined[-1] = SavedWord(f"{last.text} {word.text}", True, is_doubtful, is_corrected)
        elif not (joined and joined[-1].text == word.text == MISSING):
            joined.append(word)
    return tuple(joined)
