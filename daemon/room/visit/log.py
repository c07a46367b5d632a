"""The visit log, which owns all the text of one visit.

It decides what is held, checks every edit, and tells its subscribers: the captions, the page and the archive.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Any

from daemon.common.clock import NEVER
from daemon.protocol import commands
from daemon.protocol.commands import (
    LONGEST_LINE,
    LONGEST_PASSAGE,
    LONGEST_WORD,
    Edit,
    Hold,
    Refusal,
    RefusedEditError,
    Seen,
)
from daemon.protocol.events import MARKS, SENTENCE_ENDS, Event, Gap, SegmentEnd, Speaker, Unclear, Word
from daemon.protocol.ids import UtteranceId, VisitId, WordId, new_id
from daemon.room.visit import changes
from daemon.room.visit.changes import Change, Subscriber
from daemon.room.visit.rewriting import check_plausible, dose_text, rewritten, typed_word, typed_words
from daemon.room.visit.utterance import (
    LogWord,
    Utterance,
    changed_words,
    extended,
    is_empty,
    joined,
    phrase_spans,
    plain,
    text_of,
)
from daemon.text.doses import Dose
from daemon.text.phrases import is_another_language

LONGEST_PATIENT_PAUSE_S = 2.5  # inside one utterance
OVERDUE_S = 20


@dataclass(frozen=True)
class LogSnapshot:
    """The end of a log, from which a restarted room can carry on."""

    visit: VisitId
    version: int
    utterances: tuple[Utterance, ...]


class VisitLog:
    """The utterances of one visit. `left_over` is text that was still held when silence ended the last."""

    def __init__(self, usual_hold: Hold = Hold.OFF, left_over: Iterable[Utterance] = ()) -> None:
        self.visit, self.version = new_id(VisitId), 0
        self.usual_hold = usual_hold
        self.chosen_hold: Hold | None = None
        self.utterances: list[Utterance] = []  # the doctor's, in the order that the patient gets them
        self.patient_utterances: list[Utterance] = []  # kept apart, so that no edit can show them
        self._places: dict[UtteranceId | WordId, int] = {}  # indexes into `utterances`
        self._held: set[int] = set()  # the indexes of held utterances
        self._is_cut_off = False  # the next word goes on with a sentence that has been closed
        self._edited_at = NEVER
        self._subscribers: list[Subscriber] = []
        self._changes: list[Change] = []
        self._shown_before: dict[UtteranceId, tuple[LogWord, ...]] = {}  # `last_shown` before this step
        for each in left_over:
            self._store(
                replace(
                    each, shown=0, approved=0, last_shown=(), edited_in=0, is_open=False, is_left_over=True
                )
            )

    @classmethod
    def resumed(cls, snapshot: LogSnapshot, usual_hold: Hold) -> "VisitLog":
        log = cls(usual_hold)
        log.visit, log.version = snapshot.visit, snapshot.version
        for each in snapshot.utterances:
            log._store(each)
        return log

    @property
    def hold(self) -> Hold:
        return self.chosen_hold or self.usual_hold

    @property
    def held(self) -> list[Utterance]:
        return [self.utterances[at] for at in sorted(self._held)]

    @property
    def first_held(self) -> int:
        """The index of the oldest held utterance, or the number of utterances if none is held."""
        return min(self._held, default=len(self.utterances))

    def is_overdue(self, now: float) -> bool:
        """Whether held text seems forgotten."""
        return bool(self._held) and now - max(self.held[0].held_since, self._edited_at) >= OVERDUE_S

    def subscribe(self, subscriber: Subscriber) -> None:
        self._subscribers.append(subscriber)

    def close(self) -> None:
        """Drops the subscribers. They refer back to the log, and that cycle would keep its text in memory."""
        self._subscribers.clear()

    def add_speech(self, events: Iterable[Event], now: float, epoch: float = 0.0) -> None:
        """Adds the doctor's events. `epoch` is the monotonic time from which their own times count."""
        for event in events:
            match event:
                case Word():
                    word = replace(event, start=epoch + event.start, end=epoch + event.end, shown=now)
                    if not self._revise(word, now):
                        self._append(word, now)
                case Unclear():
                    self._append(replace(event, start=epoch + event.start, shown=now), now)
                case Gap():
                    self._append(Gap(now), now)
                case SegmentEnd() if self.utterances and not self._held:
                    self._changes.append(changes.Paused(self.utterances[-1]))
        self._publish(now)

    def add_loss(self, now: float) -> None:
        """Tells the patient at once, whatever is held, that words are missing."""
        self._close_open()
        self._release(
            Utterance(new_id(UtteranceId), words=(LogWord(new_id(WordId), Gap(now)),)), 1, is_sent=False
        )
        self._publish(now)

    def add_patient_speech(self, events: Iterable[Word | Gap | Unclear], now: float) -> None:
        said = self.patient_utterances
        for word in (LogWord(new_id(WordId), event) for event in events):
            last = said[-1].words if said and said[-1].is_open else ()
            if last and (word.text in MARKS or word.start - last[-1].start <= LONGEST_PATIENT_PAUSE_S):
                said[-1] = extended(said[-1], word)
            elif word.text not in MARKS:
                said.append(extended(Utterance(new_id(UtteranceId), Speaker.PATIENT), word))
            else:
                continue
            self._changes.append(Change(said[-1]))
        self._publish(now)

    def edit(self, edit: Edit, now: float, seen: Seen | None = None) -> Refusal | None:
        """Makes the edit, or says why not. Without `seen`, the edit applies to the current text."""
        version = seen.version if seen else self.version
        try:
            match edit:
                case _ if seen and seen.visit != self.visit:
                    return Refusal.EARLIER_VISIT
                case commands.Replace() | commands.SetDose():
                    self._replace(edit, version)
                case commands.Say():
                    self._say(edit, now)
                case commands.Send(word):
                    self._send(word, version)
                case commands.Withdraw(utterance):
                    self._withdraw(self._utterance(utterance, version, is_withdrawn=False))
                case commands.Restore(utterance):
                    self._restore(self._utterance(utterance, version, is_withdrawn=True), now)
                case commands.SetHold(hold):
                    self.chosen_hold = hold
        except RefusedEditError as error:
            return error.refusal
        self._edited_at = now
        self._publish(now)
        return None

    # Speech

    def _append(self, event: Word | Gap | Unclear, now: float) -> None:
        word, utterance = LogWord(new_id(WordId), event), self._open
        if utterance is None:
            if word.text in MARKS:
                self._is_cut_off &= word.text not in SENTENCE_ENDS
                return
            utterance = Utterance(new_id(UtteranceId))
            if self._is_cut_off and not isinstance(event, Gap):  # the part that is gone may have had a "not"
                utterance = extended(utterance, LogWord(new_id(WordId), Gap(now)))
            self._is_cut_off = False
        elif isinstance(event, Gap) and isinstance(utterance.words[-1].current, Gap):
            return
        elif is_another_language(event) and is_another_language(utterance.words[-1].current):
            self._changes.append(changes.NoteRepeated(utterance))
            return
        was_held, utterance = self._places.get(utterance.id) in self._held, extended(utterance, word)
        if was_held:
            self._record(Change(utterance))
        elif word.text in MARKS or not self._must_wait(utterance):
            self._release(utterance, len(utterance.words), is_sent=False)
        elif utterance.approved:
            self._record(Change(replace(utterance, held_since=now)))
        else:  # half a sentence can mean the opposite of the whole
            self._record(changes.Recalled(self._unshown(replace(utterance, held_since=now))))

    def _revise(self, new: Word, now: float) -> bool:
        """Returns whether `new` corrects the last word. It replaces that, unless the doctor edited it."""
        last = next((each for each in reversed(self.utterances) if not each.is_typed), None)
        if new.corrects is None or last is None:
            return False
        spoken = [each for each in last.words if isinstance(each.current, Word) and each.text not in MARKS]
        if not spoken or not ((old := spoken[-1]).edits or old.text == new.corrects):
            return False
        if old.edits or last.is_withdrawn or not isinstance(old.original, Word):
            return True
        at = last.words.index(old)
        word = replace(new, corrects=None, replaces=new.replaces or old.original.replaces)
        last = last.with_word(at, LogWord(old.id, word))
        last = self._stamped(last, approved=min(last.approved, at))
        if at >= last.shown:
            self._record(Change(last))
        elif self._must_wait(last):
            self._record(changes.Recalled(self._unshown(replace(last, held_since=now))))
        else:
            self._record(changes.Revised(self._shown(last, last.shown), new))
        return True

    def _must_wait(self, utterance: Utterance) -> bool:
        return (
            bool(self._held) or self.hold is Hold.ALL or (self.hold is Hold.DOUBTFUL and utterance.is_risky)
        )

    # Edits

    def _replace(self, edit: commands.Replace | commands.SetDose, version: int) -> None:
        through = edit.through if isinstance(edit, commands.Replace) else None
        parts = self._parts_between(edit.word, through or edit.word, version)
        whole = joined(parts)
        ids = [word.id for word in whole.words]
        span = range(ids.index(edit.word), ids.index(through or edit.word) + 1)
        phrase = next((each for each in phrase_spans(whole.words) if span.start in each), span)
        if isinstance(edit, commands.SetDose):
            text, span = dose_text(Dose(edit.count, edit.amount, edit.unit)), phrase
        elif len(text := plain(edit.text)) > (LONGEST_PASSAGE if through else LONGEST_WORD):
            raise RefusedEditError(Refusal.LONG_PASSAGE if through else Refusal.LONG_WORD)
        if not span:
            raise RefusedEditError(Refusal.WORD_GONE)
        if span.stop <= phrase.stop and text in (text_of(whole.words, span), text_of(whole.words, phrase)):
            return self._confirm(whole, phrase)
        placed = rewritten(whole.words, span, text, is_whole_dose=isinstance(edit, commands.SetDose))
        words = tuple(each.word for each in placed)
        if text_of(words, range(len(words))) == text_of(whole.words, range(len(ids))):
            if span.stop > phrase.stop:
                raise RefusedEditError(Refusal.UNCHANGED)
            return self._confirm(whole, phrase)  # as when "fourteen" is typed over "14 mg"
        if not edit.insists:
            check_plausible(whole.words, words)
        if is_empty(words):
            for each in parts:
                self._withdraw(self.utterances[self._places[each.id]])
            return None
        for each in parts[:-1]:
            self._record(changes.Joined(self._stamped(each, shown=0, is_joined=True)))
        shown, approved = (sum(each.source < n for each in placed) for n in (whole.shown, whole.approved))
        new = self._stamped(whole, words=words, shown=shown, approved=approved)
        changed = changed_words(whole.words[: whole.shown], words[:shown])
        if whole.shown and is_empty(words[:shown]):
            return self._record(changes.Recalled(self._unshown(new)))
        if changed or (shown and len(parts) > 1):
            return self._correct(changes.Corrected(self._shown(new, shown), changed))
        return self._record(Change(new))

    def _confirm(self, utterance: Utterance, phrase: range) -> None:
        old = utterance.words[phrase.start : phrase.stop]
        if not any(word.stake or word.is_doubtful for word in old):
            return
        for at in phrase:
            utterance = utterance.with_word(at, utterance.words[at].edited(utterance.words[at].text))
        if phrase.start < utterance.shown and any(word.is_doubtful for word in old):
            confirmed = frozenset(word.id for word in old)
            self._correct(
                changes.Corrected(self._shown(self._stamped(utterance), utterance.shown), confirmed, True)
            )
        else:
            self._record(Change(self._stamped(utterance)))

    def _correct(self, change: changes.Corrected) -> None:
        if not change.utterance.is_open:
            self._close_if_broken_off()
        self._record(change)

    def _say(self, edit: commands.Say, now: float) -> None:
        if len(text := plain(edit.text)) > LONGEST_LINE:
            raise RefusedEditError(Refusal.LONG_LINE)
        words = tuple(
            typed_word(each, now, each) for each in dropwhile(MARKS.__contains__, typed_words(text))
        )
        if not words:
            raise RefusedEditError(Refusal.EMPTY)
        if not edit.insists:
            check_plausible((), words)
        self._close_if_broken_off()
        line = self._stamped(Utterance(new_id(UtteranceId), words=words, held_since=now, is_typed=True))
        if spoken := self._open:  # the utterance being spoken stays last
            self._places[line.id] = self._places.pop(spoken.id)
            self._store(spoken)
        if self._held:
            self._record(Change(line))
        else:
            self._release(line, len(words), is_sent=True)

    def _send(self, through: WordId, version: int) -> None:
        [last] = self._parts_between(through, through, version)
        held = [each for each in self.held if self._places[each.id] <= self._places[last.id]]
        if any(each.edited_in > version for each in held):
            raise RefusedEditError(Refusal.CHANGED)
        at = [word.id for word in last.words].index(through)
        for place in [self._places[each.id] for each in held]:
            utterance = self.utterances[place]
            count = at + 1 if utterance.id == last.id else len(utterance.words)
            if count > utterance.shown:
                self._release(replace(utterance, approved=count), count, is_sent=True)

    def _withdraw(self, utterance: Utterance) -> None:
        if not utterance.is_open:
            self._close_if_broken_off()
        self._is_cut_off |= utterance.is_open
        # Text from an earlier visit is forgotten, since the page lists withdrawn words.
        words = () if utterance.is_left_over else utterance.words
        withdrawn = self._stamped(
            self._unshown(utterance), words=words, approved=0, is_open=False, is_withdrawn=True
        )
        self._record(changes.Withdrawn(withdrawn))

    def _restore(self, utterance: Utterance, now: float) -> None:
        restored = self._stamped(utterance, is_withdrawn=False, held_since=now)
        self._close_if_broken_off()
        self._record(changes.Restored(restored))
        if len(utterance.last_shown) == len(utterance.words) and not changed_words(
            utterance.last_shown, utterance.words
        ):
            self._release(restored, len(restored.words), is_sent=True)

    def _close_if_broken_off(self) -> None:
        """Closes an utterance that ends in a gap, so that it is not shown again under each new line."""
        if self._open and isinstance(self._open.words[-1].current, Gap):
            self._close_open()

    def _close_open(self) -> None:
        if utterance := self._open:
            self._is_cut_off = True
            self._record(Change(replace(utterance, is_open=False)))

    # Finding what an edit names

    def _utterance(self, utterance_id: UtteranceId, version: int, *, is_withdrawn: bool) -> Utterance:
        utterance = self.utterances[self._places[utterance_id]] if utterance_id in self._places else None
        if not utterance or utterance.id != utterance_id or not utterance.words:
            raise RefusedEditError(Refusal.UTTERANCE_GONE)
        if utterance.edited_in > version:
            raise RefusedEditError(Refusal.CHANGED)
        if utterance.is_joined or utterance.is_withdrawn != is_withdrawn:
            raise RefusedEditError(Refusal.UTTERANCE_GONE)
        return utterance

    def _parts_between(self, first: WordId, last: WordId, version: int) -> list[Utterance]:
        """The standing utterances from the one that has the first word to the one that has the last."""
        start, stop = self._places.get(first), self._places.get(last)
        parts = [] if start is None or stop is None else self.utterances[start : stop + 1]
        if any(each.edited_in > version for each in parts):
            raise RefusedEditError(Refusal.CHANGED)
        parts = [each for each in parts if not (each.is_withdrawn or each.is_joined)]
        if not {first, last} <= {word.id for each in parts for word in each.words}:
            raise RefusedEditError(Refusal.WORD_GONE)
        return parts

    # Storage

    @property
    def _open(self) -> Utterance | None:
        return self.utterances[-1] if self.utterances and self.utterances[-1].is_open else None

    def _stamped(self, utterance: Utterance, **changed: Any) -> Utterance:
        """Marks a change that makes every edit stale that was asked for before it."""
        return replace(utterance, edited_in=self.version + 1, **changed)

    def _release(self, utterance: Utterance, count: int, *, is_sent: bool) -> None:
        changed = changed_words(utterance.last_shown, utterance.words[:count], may_have_grown=True)
        self._record(changes.Released(self._shown(utterance, count), utterance.shown, is_sent, changed))

    def _shown(self, utterance: Utterance, count: int) -> Utterance:
        self._shown_before.setdefault(utterance.id, utterance.last_shown)
        return replace(utterance, shown=count, last_shown=utterance.words[:count])

    def _unshown(self, utterance: Utterance) -> Utterance:
        """Words that are shown and taken back within one step never reach a screen."""
        return replace(
            utterance, shown=0, last_shown=self._shown_before.get(utterance.id, utterance.last_shown)
        )

    def _record(self, change: Change) -> None:
        self._store(change.utterance)
        self._changes.append(change)

    def _store(self, utterance: Utterance) -> None:
        at = self._places.setdefault(utterance.id, len(self.utterances))
        self.utterances[at : at + 1] = [utterance]
        self._places.update((word.id, at) for word in utterance.words)
        (self._held.add if utterance.is_held else self._held.discard)(at)

    def _publish(self, now: float) -> None:
        made, self._changes, self._shown_before = self._changes, [], {}
        if made:
            self.version += 1
            for subscriber in self._subscribers:
                subscriber(made, now)
