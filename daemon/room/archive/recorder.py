"""Decides whether a transcript is on, and what goes into it. It touches no clock or disk."""

from collections.abc import Iterable, Sequence
from itertools import product

from daemon.common.clock import NEVER
from daemon.protocol.ids import TranscriptId
from daemon.protocol.recogniser import OpenTranscript, PatientWords
from daemon.room.archive.draft import TranscriptDraft
from daemon.room.archive.file_format import Record, SaveState
from daemon.room.visit.changes import Change, Paused
from daemon.room.visit.log import VisitLog
from daemon.room.visit.utterance import Utterance
from daemon.settings import TranscriptSettings
from hw.device import Control
from hw.views import Saving

CANNOT_WRITE, RESTARTED = "Transcript stopped: cannot write to disk", "Transcript stopped: the box restarted"
DELETED = "Transcript stopped: it was deleted"
NO_PICTURE = "No transcript while patient has no picture"
NEWS_S, ALARM_S = 3, 15
PICTURE_S = 5  # an output may take this long to show that a transcript is on
AWAITED = 8  # ended transcripts, whose patient's last words may still be waiting to be recognised

ANSWER_S = 10


class TranscriptRecorder:
    """Keeps one transcript a visit, however often it is turned off and on. Corrections reach it too."""

    def __init__(self) -> None:
        self.is_on = False
        self.draft: TranscriptDraft | None = None
        self._is_allowed, self._gesture = False, TranscriptGesture()
        self._ended: list[TranscriptDraft] = []
        self._entries: list[tuple[TranscriptId, Record]] = []
        self._followed_at = self._told_at = self._switched_at = NEVER
        self._trouble, self._news, self._news_until = "", "", NEVER

    @property
    def saving(self) -> Saving:
        return Saving.ON if self.is_on else Saving.OFF if self._is_allowed else Saving.FORBIDDEN

    @property
    def wanted(self) -> OpenTranscript | None:
        """What the recogniser needs to know, while speech is being saved."""
        since = self.draft.saving_since if self.draft else None
        return OpenTranscript(self.draft.id, since) if self.draft and since is not None else None

    @property
    def warning(self) -> str:
        is_untold = self.is_on and self._followed_at - max(self._told_at, self._switched_at) > PICTURE_S
        return NO_PICTURE if is_untold else self._trouble

    def news(self, now: float) -> str:
        if self._gesture.is_asking(now):
            return f"{'Stop' if self.is_on else 'Save'} transcript? Hold pause down again"
        return self._news if now < self._news_until else ""

    def entries(self) -> list[tuple[TranscriptId, Record]]:
        """Returns the records made since the last call, each with the id of its transcript."""
        entries, self._entries = self._entries, []
        return entries

    def arrange(self, rules: TranscriptSettings, now: float) -> None:
        self._is_allowed = rules.allowed
        self.switch(self.is_on and rules.allowed, now)

    def press(self, control: Control, now: float) -> bool:
        """Returns whether the press has turned the transcript on or off."""
        is_asked = self._is_allowed and self._gesture.is_completed_by(control, now)
        return is_asked and self.switch(not self.is_on, now)

    def switch(self, is_on: bool, now: float) -> bool:
        if is_on == self.is_on or (is_on and not self._is_allowed):
            return False
        self.is_on, self._trouble, self._switched_at = is_on, "", now
        self._news, self._news_until = f"Transcript is {'on' if is_on else 'off'}", now + NEWS_S
        if not is_on:
            self._enter(SaveState.TURNED_OFF, now)
        return True

    def follow(self, log: VisitLog, now: float, *, is_live: bool, is_told: bool) -> None:
        """Pauses or resumes saving. `is_told` means that a working output tells the patient of it."""
        self._followed_at, self._told_at = now, now if is_told else self._told_at
        if not self.is_on:
            return
        now = max(now, self._switched_at)
        if is_told:
            self.draft = self.draft or self._followed(TranscriptDraft(now, log))
            self._enter(SaveState.RESUMED if is_live else SaveState.PAUSED, now)
        else:
            self._enter(SaveState.NO_PICTURE, now)

    def interrupt(self) -> None:
        """Marks a fault: since `follow` was last called, words or a press of pause may have been missed."""
        if self.wanted:
            self._enter(SaveState.FAULT, self._followed_at)

    def end(self, now: float) -> None:
        self._enter(SaveState.ENDED, now)
        if draft := self.draft:
            unfinished = _unfinished(draft.log)
            draft.log = VisitLog()  # the visit's text is forgotten, but the patient's last words may yet come
            draft.log.patient_utterances += unfinished
            self._ended = [*self._ended, self._followed(draft)][-AWAITED:]
        self.switch(False, now)
        self.draft, self._trouble, self._gesture = None, "", TranscriptGesture()

    def give_up(self, trouble: str, now: float) -> None:
        """Abandons the transcript. It gets no note of its end, since corrections can no longer reach it."""
        self.is_on, self.draft = False, None
        self._trouble, self._news, self._news_until = trouble, trouble, now + ALARM_S

    def add_patient_speech(self, arrivals: Iterable[PatientWords], now: float) -> None:
        """The words go to the log of the transcript that was on when they were spoken."""
        for words, draft in product(arrivals, (self.draft, *self._ended)):
            if draft and draft.id == words.transcript:
                draft.log.add_patient_speech(filter(draft.may_keep, words.events), now)
                if draft is not self.draft:  # an ended visit's words must not stay in memory
                    draft.log.patient_utterances = _unfinished(draft.log)

    def _followed(self, draft: TranscriptDraft) -> TranscriptDraft:
        def save(changes: Sequence[Change], now: float) -> None:
            if draft is self.draft or draft in self._ended:
                changed = {c.utterance.id: c.utterance for c in changes if not isinstance(c, Paused)}
                saved = (draft.saved_form(each, now) for each in changed.values())
                self._entries += [(draft.id, each) for each in saved if each]

        draft.log.subscribe(save)
        return draft

    def _enter(self, state: SaveState, now: float) -> None:
        if self.draft and self.draft.state not in (state, SaveState.ENDED):
            self._entries.append((self.draft.id, self.draft.enter(state, now)))


def _unfinished(log: VisitLog) -> list[Utterance]:
    return [each for each in log.patient_utterances[-1:] if each.is_open]


class TranscriptGesture:
    """Two long presses of pause. Each still pauses or resumes, so the captions end as they began."""

    def __init__(self) -> None:
        self._asked_at, self._presses = NEVER, 0

    def is_asking(self, now: float) -> bool:
        return now - self._asked_at < ANSWER_S and self._presses <= 1

    def is_completed_by(self, control: Control, now: float) -> bool:
        if control is not Control.LONG_PAUSE:
            self._presses += 1
            return False
        is_complete = self.is_asking(now)
        self._asked_at, self._presses = NEVER if is_complete else now, 0
        return is_complete
