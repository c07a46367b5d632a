"""One transcript while it is being saved: which of the log's words belong in it, and in what form."""

from collections.abc import Iterable

from daemon.protocol.events import MARKS, Gap, Speaker, Unclear, Word
from daemon.protocol.ids import TranscriptId, new_id
from daemon.room.archive.file_format import Fate, SavedEvent, SavedUtterance, SavedWord, SaveState
from daemon.room.visit.log import VisitLog
from daemon.room.visit.utterance import Utterance
from daemon.text.doses import belong_together
from daemon.text.phrases import MISSING


class TranscriptDraft:
    """Times here are those of the monotonic clock. Saved times are seconds since `began`."""

    def __init__(self, began: float, log: VisitLog) -> None:
        self.id, self.began, self.log = new_id(TranscriptId), began, log
        self._states: list[tuple[float, SaveState]] = []  # each state, with the time that it began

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

    def saved_form(self, utterance: Utterance) -> SavedUtterance | None:
        """Returns the record to save, or None if no word of the utterance came while saving was on."""
        kept: list[bool] = []
        for word in utterance.words:
            follows = kept and (word.original_text in MARKS or (isinstance(word.current, Gap) and kept[-1]))
            kept.append(kept[-1] if follows else self.covers(word.start, is_typed=utterance.is_typed))
        pairs = list(zip(utterance.words, kept, strict=True))
        if not (times := [word.start - self.began for word, is_kept in pairs if is_kept]):
            return None
        fate = Fate.TOLD
        if utterance.speaker is Speaker.DOCTOR:
            pairs, fate = pairs[: utterance.shown], _fate_of(utterance)
        words = _joined(
            SavedWord(word.written, bool(word.stake), word.is_doubtful, word.text != word.original_text)
            if is_kept
            else SavedWord(MISSING)  # the part that is left out may have had a "not"
            for word, is_kept in pairs
        )
        return SavedUtterance(
            utterance.id, utterance.speaker, times[0], times[-1], words, fate, utterance.is_typed
        )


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
