"""The visit log, which owns all the text of one visit.

It decides what is held, checks every edit, and tells its subscribers: the captions, the page and the archive.
"""

from collections.abc import Iterable
from dataclasses import replace

from daemon.common.clock import NEVER
from daemon.protocol import commands
from daemon.protocol.commands import LONGEST_LINE, LONGEST_WORD, Edit, Hold, Refusal, Seen
from daemon.protocol.events import MARKS, SENTENCE_ENDS, Event, Gap, SegmentEnd, Speaker, Unclear, Word
from daemon.protocol.ids import UtteranceId, VisitId, WordId, new_id
from daemon.room.visit import changes
from daemon.room.visit.changes import Change, Subscriber
from daemon.room.visit.utterance import LogWord, Utterance, is_empty, plain, words_in
from daemon.text.doses import with_unit_of
from daemon.text.phrases import is_another_language

LONGEST_UTTERANCE = 100  # words with no full stop
LONGEST_PATIENT_PAUSE_S = 2.5  # inside one utterance
OVERDUE_S = 20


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
            words = tuple(replace(word, revised_in=0) for word in each.words)
            self._store(replace(each, words=words, shown=0, last_shown=(), is_open=False, is_left_over=True))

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

    def add_patient_speech(self, events: Iterable[Word | Gap | Unclear], now: float) -> None:
        said = self.patient_utterances
        for word in (LogWord(new_id(WordId), event) for event in events):
            last = said[-1].words if said and said[-1].is_open else ()
            if last and (word.text in MARKS or word.start - last[-1].start <= LONGEST_PATIENT_PAUSE_S):
                said[-1] = _extended(said[-1], word)
            elif word.text not in MARKS:
                said.append(_extended(Utterance(new_id(UtteranceId), Speaker.PATIENT), word))
            else:
                continue
            self._changes.append(Change(said[-1]))
        self._publish(now)

    def edit(self, edit: Edit, now: float, seen: Seen | None = None) -> Refusal | None:
        """Makes the edit, or says why not. Without `seen`, the edit applies to the current text."""
        version = seen.version if seen else self.version
        refusal = None
        match edit:
            case _ if seen and seen.visit != self.visit:
                refusal = Refusal.EARLIER_VISIT
            case commands.Replace(word, text):
                refusal = self._replace(word, text, version)
            case commands.Say(text):
                refusal = self._say(plain(text), now)
            case commands.Send(word):
                refusal = self._send(word, version)
            case commands.Withdraw(utterance):
                refusal = self._withdraw(utterance)
            case commands.SetHold(hold):
                self.chosen_hold = hold
        if not refusal:
            self._edited_at = now
            self._publish(now)
        return refusal

    # Speech

    def _append(self, event: Word | Gap | Unclear, now: float) -> None:
        word, utterance = LogWord(new_id(WordId), event), self._open
        if utterance is None:
            if word.text in MARKS:
                self._is_cut_off &= word.text not in SENTENCE_ENDS
                return
            utterance = Utterance(new_id(UtteranceId))
            if self._is_cut_off and not isinstance(event, Gap):  # the part that is gone may have had a "not"
                utterance = _extended(utterance, LogWord(new_id(WordId), Gap(now)))
            self._is_cut_off = False
        elif isinstance(event, Gap) and isinstance(utterance.words[-1].current, Gap):
            return
        elif is_another_language(event) and is_another_language(utterance.words[-1].current):
            self._changes.append(changes.NoteRepeated(utterance))
            return
        was_held, utterance = self._places.get(utterance.id) in self._held, _extended(utterance, word)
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
        last = last.with_word(at, LogWord(old.id, word, revised_in=self.version + 1))
        last = replace(last, approved=min(last.approved, at))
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

    def _replace(self, word_id: WordId, typed: str, version: int) -> Refusal | None:
        if not (found := self._find(word_id)):
            return Refusal.WORD_GONE
        utterance, at = found
        old = utterance.words[at]
        is_as_given = typed == old.text or (typed in MARKS and old.text in MARKS)
        text = typed if is_as_given else with_unit_of(old.text, plain(typed))
        if len(plain(typed)) > LONGEST_WORD:
            return Refusal.LONG_WORD
        if utterance.is_withdrawn or old.revised_in > version:
            return Refusal.WORD_GONE if utterance.is_withdrawn else Refusal.CHANGED
        if text == old.text and old.stake is None and not old.is_doubtful:
            return None
        utterance = utterance.with_word(at, replace(old, edits=(*old.edits, text)))
        self._record(Change(utterance))
        if at >= utterance.shown:
            return None
        if is_empty(utterance.words):
            self._withdraw(utterance.id)
        elif is_empty(utterance.words[: utterance.shown]):
            self._record(changes.Recalled(self._unshown(utterance)))
        elif text != old.text or old.is_doubtful:
            if not utterance.is_open:
                self._close_if_broken_off()
            self._record(changes.Corrected(self._shown(utterance, utterance.shown), text == old.text))
        return None

    def _say(self, text: str, now: float) -> Refusal | None:
        if not text or len(text) > LONGEST_LINE:
            return Refusal.LONG_LINE if text else Refusal.EMPTY
        self._close_if_broken_off()
        words = tuple(LogWord(new_id(WordId), Word(each, now, now, now), (each,)) for each in words_in(text))
        line = Utterance(new_id(UtteranceId), words=words, held_since=now, is_typed=True)
        if spoken := self._open:  # the utterance being spoken stays last
            self._places[line.id] = self._places.pop(spoken.id)
            self._store(spoken)
        if self._held:
            self._record(Change(line))
        else:
            self._release(line, len(words), is_sent=True)
        return None

    def _send(self, through: WordId, version: int) -> Refusal | None:
        if not (found := self._find(through)):
            return Refusal.WORD_GONE
        last, at = found
        held = (each for each in self.held if self._places[each.id] <= self._places[last.id])
        counts = [(each, at + 1 if each is last else len(each.words)) for each in held]
        if any(word.revised_in > version for each, count in counts for word in each.words[:count]):
            return Refusal.CHANGED
        for utterance, count in counts:
            utterance = self.utterances[self._places[utterance.id]]  # a withdrawal may have closed it
            if count == len(utterance.words) and is_empty(utterance.words):
                self._withdraw(utterance.id)
            elif count > utterance.shown:
                self._release(replace(utterance, approved=count), count, is_sent=True)
        return None

    def _withdraw(self, utterance_id: UtteranceId) -> Refusal | None:
        at = self._places.get(utterance_id)
        if at is None or self.utterances[at].id != utterance_id or self.utterances[at].is_withdrawn:
            return Refusal.UTTERANCE_GONE
        self._close_if_broken_off()
        utterance = self._unshown(self.utterances[at])
        self._is_cut_off |= utterance.is_open
        # Text from an earlier visit is forgotten, since the page lists withdrawn words.
        words = () if utterance.is_left_over else utterance.words
        self._record(changes.Withdrawn(replace(utterance, words=words, is_open=False, is_withdrawn=True)))
        return None

    def _close_if_broken_off(self) -> None:
        """Closes an utterance that ends in a gap, so that it is not shown again under each new line."""
        if (utterance := self._open) and isinstance(utterance.words[-1].current, Gap):
            self._is_cut_off = True
            self._record(Change(replace(utterance, is_open=False)))

    # Storage

    @property
    def _open(self) -> Utterance | None:
        return self.utterances[-1] if self.utterances and self.utterances[-1].is_open else None

    def _find(self, word_id: WordId) -> tuple[Utterance, int] | None:
        utterance = self.utterances[self._places[word_id]] if word_id in self._places else None
        ids = [word.id for word in utterance.words] if utterance else []
        return (utterance, ids.index(word_id)) if utterance and word_id in ids else None

    def _release(self, utterance: Utterance, count: int, *, is_sent: bool) -> None:
        pairs = zip(utterance.last_shown, utterance.words, strict=False)
        is_rewritten = any(then.text != now.text for then, now in pairs)
        self._record(changes.Released(self._shown(utterance, count), utterance.shown, is_sent, is_rewritten))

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


def _extended(utterance: Utterance, word: LogWord) -> Utterance:
    words = (*utterance.words, word)
    return replace(
        utterance, words=words, is_open=word.text not in SENTENCE_ENDS and len(words) < LONGEST_UTTERANCE
    )
