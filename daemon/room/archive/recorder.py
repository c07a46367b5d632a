"""The room's side of a transcript: whether one is on, and what goes into it. It touches no clock or disk."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from weakref import WeakKeyDictionary

from daemon.common.clock import NEVER
from daemon.protocol.events import Gap
from daemon.protocol.recogniser import OpenTranscript, RecogniserUpdate
from daemon.room.archive.draft import Heard, TranscriptDraft
from daemon.room.archive.file_format import Record, SaveState
from daemon.room.visit.utterance import Sentence
from daemon.settings import TranscriptSettings
from hw.device import Control
from hw.views import Saving

CANNOT_WRITE, RESTARTED = "Transcript stopped: cannot write to disk", "Transcript stopped: the box restarted"
NO_PICTURE = "No transcript while patient has no picture"
NEWS_S, ALARM_S = 3, 15
PICTURE_S = 5  # an encoder may first have to let its rows be read
AWAITED = 8  # ended transcripts, whose patient's last words may still be waiting to be recognised

ANSWER_S = 10


class TranscriptRecorder:
    """A visit has one, however often it is turned off and on. Corrections reach it until the visit ends."""

    def __init__(self) -> None:
        self.is_on = False
        self.draft: TranscriptDraft | None = None
        self._is_allowed, self._gesture = False, Gesture()
        self._ended: list[TranscriptDraft] = []
        self._heard: WeakKeyDictionary[Sentence, list[Heard]] = WeakKeyDictionary()
        self._entries: list[tuple[float, Record]] = []
        self._epoch = 0.0
        self._state: SaveState | None = None
        self._followed_at = self._told_at = self._switched_at = NEVER
        self._trouble, self._news, self._news_until = "", "", NEVER

    @property
    def saving(self) -> Saving:
        return Saving.ON if self.is_on else Saving.OFF if self._is_allowed else Saving.FORBIDDEN

    @property
    def taking(self) -> OpenTranscript | None:
        since = self.draft.since if self.draft else None
        return OpenTranscript(self.draft.began, since) if self.draft and since is not None else None

    @property
    def warning(self) -> str:
        is_untold = self.is_on and self._followed_at - max(self._told_at, self._switched_at) > PICTURE_S
        return NO_PICTURE if is_untold else self._trouble

    def news(self, now: float) -> str:
        if self._gesture.is_asking(now):
            return f"{'Stop' if self.is_on else 'Save'} transcript? Hold pause down again"
        return self._news if now < self._news_until else ""

    def entries(self) -> list[tuple[float, Record]]:
        """Those not yet taken, each with when its transcript began."""
        entries, self._entries = self._entries, []
        return entries

    def arrange(self, rules: TranscriptSettings, now: float) -> None:
        self._is_allowed = rules.allowed
        self.switch(self.is_on and rules.allowed, now)

    def press(self, control: Control, now: float) -> bool:
        """Whether that has turned it on or off."""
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

    def follow(self, now: float, *, is_live: bool, is_told: bool) -> None:
        """`is_told` if an output that works is saying so to the patient."""
        self._followed_at, self._told_at = now, now if is_told else self._told_at
        if not self.is_on:
            return
        now = max(now, self._switched_at)
        if is_told:
            self.draft = self.draft or TranscriptDraft(now)
            self._enter(SaveState.RESUMED if is_live else SaveState.PAUSED, now)
        else:
            self._enter(SaveState.NO_PICTURE, now)

    def interrupt(self) -> None:
        """Words may have been lost since the last turn, or a press of pause missed."""
        if self._state is SaveState.RESUMED:
            self._enter(SaveState.FAULT, self._followed_at)

    def end(self, now: float) -> None:
        self._enter(SaveState.ENDED, now)
        self._ended = [*self._ended, *filter(None, [self.draft])][-AWAITED:]
        self.switch(False, now)
        self.draft, self._state, self._trouble, self._gesture = None, None, "", Gesture()

    def give_up(self, trouble: str, now: float) -> None:
        """It gets no note of its end, since corrections can no longer reach it."""
        self.is_on, self.draft, self._state = False, None, None
        self._trouble, self._news, self._news_until = trouble, trouble, now + ALARM_S

    def hear_doctor(self, changed: Iterable[Sentence], now: float) -> None:
        """It notes when each word came even while off, to know later which part of a sentence it may keep."""
        for sentence in changed:
            heard = self._heard.setdefault(sentence, [])
            for n, entry in enumerate(sentence.entries):
                if n == len(heard):
                    event = entry.event
                    at = now if isinstance(event, Gap) or sentence.is_typed else self._epoch + event.start
                    heard.append(Heard(at, entry.text, sentence.is_typed and self._state is SaveState.PAUSED))
                elif not entry.is_doctors and entry.text != heard[n].text:  # the recogniser thought again
                    heard[n] = replace(heard[n], text=entry.text)
            if self.draft and not sentence.is_left_over and (said := self.draft.doctors(sentence, heard)):
                self._entries.append((self.draft.began, said))

    def on_update(self, update: RecogniserUpdate) -> None:
        """The patient's words go to the transcript that was on when they were spoken."""
        self._epoch = update.epoch
        for words, draft in product(update.patient, (self.draft, *self._ended)):
            if draft and draft.began == words.transcript:
                self._entries += [(draft.began, said) for said in draft.patients(words.events)]

    def _enter(self, state: SaveState, now: float) -> None:
        if self.draft and self._state not in (state, SaveState.ENDED):
            self._state = state
            self._entries.append((self.draft.began, self.draft.note(state, now)))


class Gesture:
    """Each press still pauses or resumes, so the two leave the captions as they were."""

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
