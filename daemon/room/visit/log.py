"""The visit's sentences: which are held, and what the doctor's edits do to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from daemon.common.clock import NEVER
from daemon.protocol.events import MARKS, SENTENCE_ENDS, Event, Gap, SegmentEnd, Unclear, Word
from daemon.room.captions.caption_updates import CONFIRMED, CORRECTION, TYPED, Telling
from daemon.room.captions.screens import Change
from daemon.room.visit.typed_text import plain, words_in
from daemon.room.visit.utterance import Entry, Sentence, is_empty
from daemon.text.phrases import is_another_language
from hw.desk import LONGEST_LINE, LONGEST_WORD, Desk, Edit, Hold, Replace, Say, Send, SetHold, Withdraw

MOST_SENTENCES, KEPT_SENTENCES = 30, 20  # trimmed seldom, since the display's rows then wrap anew
LONGEST_SENTENCE = 100  # words with no mark
OVERDUE_S = 20


class Review:
    """For one visit. `ids` outlives it, so that an edit meant for another finds nothing."""

    def __init__(self, ids: Iterator[int], usual_hold: Hold) -> None:
        self.usual_hold = usual_hold
        self.chosen_hold: Hold | None = None
        self.held: list[Sentence] = []
        self.caption = ""
        self.may_overrule_pin = False  # what is held, once it is sent
        self._ids, self._desk = ids, Desk(visit=next(ids))
        self._sentences: list[Sentence] = []
        self._changed: list[Sentence] = []
        self._telling = Telling()
        self._is_cut_off = False  # whether the next word goes on with a sentence that has been closed
        self._edited_at = NEVER

    @property
    def hold(self) -> Hold:
        return self.chosen_hold or self.usual_hold

    @property
    def last_shown(self) -> Sentence | None:
        """A cough or a gap after a wrong dose must not be withdrawn in its place."""
        return next((each for each in reversed(self._sentences) if each.has_shown_words), None)

    def is_overdue(self, now: float) -> bool:
        return bool(self.held) and now - max(self.held[0].held_since, self._edited_at) >= OVERDUE_S

    def desk(self, now: float) -> Desk:
        is_overdue = self.is_overdue(now)
        if (self._desk.hold, self._desk.is_overdue) != (self.hold, is_overdue):
            self._desk = replace(self._desk, hold=self.hold, is_overdue=is_overdue)
        return self._desk

    def changes(self) -> list[Change]:
        """To the patient's text, since this was last called."""
        return self._telling.changes()

    def changed_sentences(self) -> list[Sentence]:
        """Since this was last called."""
        changed, self._changed = self._changed, []
        return list(dict.fromkeys(changed))

    def hear(self, events: Sequence[Event], now: float) -> None:
        for event in events:
            match event:
                case Word(corrects=str()) if place := self._place_corrected_by(event):
                    self._revise(*place, event, now)
                case Word() | Gap() | Unclear():
                    self._add(event, now)
                case SegmentEnd() if not self.held:
                    self._telling.end_line()

    def edit(self, edit: Edit, now: float) -> bool:
        """False if it is stale, empty or too long, and so has done nothing."""
        match edit:
            case SetHold(hold):
                self.chosen_hold = hold
            case Replace(word, text) if len(text) <= LONGEST_WORD and (place := self._place_of(word)):
                if place[0].is_withdrawn:
                    return False
                self._replace(*place, text)
            case Say(text) if len(text) <= LONGEST_LINE and plain(text):
                self._say(plain(text), now)
            case Send(word) if place := self._place_of(word):
                self._send(*place)
            case Withdraw(block) if sentence := self._sentence_with(block):
                self._withdraw(sentence)
            case _:
                return False
        self._edited_at = now
        return True

    def forget_all_but_held(self) -> None:
        self._sentences, self._telling, self._is_cut_off, self.chosen_hold = self.held, Telling(), False, None
        self._desk = Desk(visit=next(self._ids))
        for sentence in self._sentences:
            sentence.shown, sentence.seen, sentence.is_left_over = 0, [], True
        self._refresh(*self._sentences)

    def _add(self, event: Word | Gap | Unclear, now: float) -> None:
        entry, sentence = Entry(next(self._ids), event), self._telling.open
        is_mark, ends_sentence = entry.text in MARKS, entry.text in SENTENCE_ENDS
        if sentence is None:
            if is_mark:
                self._is_cut_off &= not ends_sentence
                return
            was_cut_off, self._is_cut_off = self._is_cut_off, False
            sentence = self._telling.open = self._new_sentence()
            self._sentences.append(sentence)
            if was_cut_off and not isinstance(event, Gap):  # the part that is gone may have had a "not"
                sentence.entries.append(Entry(next(self._ids), Gap(0.0)))
        elif isinstance(event, Gap) and isinstance(sentence.entries[-1].event, Gap):
            return
        elif is_another_language(event) and is_another_language(sentence.entries[-1].event):
            self._telling.renew_note(sentence)
            return
        was_held = sentence in self.held
        sentence.entries.append(entry)
        if ends_sentence or len(sentence.entries) >= LONGEST_SENTENCE:
            self._telling.open = None
        if not was_held and (is_mark or not self._must_wait(sentence)):
            self._telling.show(sentence, len(sentence.entries), is_sent=False)
        elif not was_held:
            sentence.held_since = now
            if not sentence.approved:  # half a sentence can mean the opposite of the whole
                self._telling.take_back(sentence)
        self._refresh(sentence)

    def _must_wait(self, sentence: Sentence) -> bool:
        return bool(self.held) or self.hold is Hold.ALL or (self.hold is Hold.DOUBTFUL and sentence.is_risky)

    def _revise(self, sentence: Sentence, at: int, word: Word, now: float) -> None:
        """The recogniser has thought again. The doctor's word stands, though."""
        if sentence.is_withdrawn or sentence.entries[at].is_doctors:
            return
        old = sentence.entries[at]
        sentence.entries[at] = Entry(
            old.id, replace(word, corrects=None, replaces=word.replaces or old.replaces)
        )
        sentence.approved = min(sentence.approved, at)
        later = self._sentences[self._sentences.index(sentence) :]
        for each in later:  # so that no Send from before this can cover it
            start = at if each is sentence else 0
            each.entries[start:] = [replace(entry, id=next(self._ids)) for entry in each.entries[start:]]
        if at < sentence.shown and self._must_wait(sentence):
            sentence.held_since = now
            self._telling.take_back(sentence)
        elif at < sentence.shown:
            self._telling.correct_last_word(sentence, word)
        self._refresh(*later)

    def _replace(self, sentence: Sentence, at: int, typed: str) -> None:
        old = sentence.entries[at]
        is_as_given = typed == old.text or (typed in MARKS and old.text in MARKS)
        text = typed if is_as_given else plain(typed)
        if text == old.text and old.stake is None and not old.is_doubtful:
            return
        sentence.entries[at] = old.rewritten(text)
        is_shown = at < sentence.shown
        if is_shown and is_empty(sentence.entries):
            self._withdraw(sentence)
        elif is_shown and is_empty(sentence.entries[: sentence.shown]):
            self._telling.take_back(sentence)
        elif is_shown and (text != old.text or old.is_doubtful):
            self._close_if_broken_off(besides=sentence)
            self._telling.repeat(sentence, CONFIRMED if text == old.text else CORRECTION)
        self._refresh(sentence)

    def _say(self, text: str, now: float) -> None:
        self._close_if_broken_off()
        line = self._new_sentence()
        line.is_typed, line.label, line.held_since = True, TYPED, now
        line.entries = [Entry(next(self._ids), Word(each, 0.0, 0.0, 0.0), True) for each in words_in(text)]
        self._sentences.insert(len(self._sentences) - bool(self._telling.open), line)
        if not self.held:
            self._telling.show(line, len(line.entries), is_sent=True)
        self._refresh(line)

    def _send(self, last: Sentence, at: int) -> None:
        sent = [each for each in self._sentences[: self._sentences.index(last) + 1] if each.is_held]
        for sentence in sent:
            count = at + 1 if sentence is last else len(sentence.entries)
            if count == len(sentence.entries) and is_empty(sentence.entries):
                self._withdraw(sentence)
            elif count > sentence.shown:
                sentence.approved = count
                self._telling.show(sentence, count, is_sent=True)
        self._refresh(*sent)

    def _withdraw(self, sentence: Sentence) -> None:
        self._close_if_broken_off()
        if sentence is self._telling.open:
            self._telling.open, self._is_cut_off = None, True
        sentence.is_withdrawn = True
        self._telling.withdraw(sentence)
        if sentence.is_left_over:  # or the next patient's visit would list it
            self._sentences = [each for each in self._sentences if each is not sentence]
        self._refresh(sentence)

    def _close_if_broken_off(self, besides: Sentence | None = None) -> None:
        """A sentence that a pause has cut short is not worth starting again under each new line."""
        sentence = self._telling.open
        if sentence and sentence is not besides and isinstance(sentence.entries[-1].event, Gap):
            self._telling.open, self._is_cut_off = None, True

    def _new_sentence(self) -> Sentence:
        return Sentence(next(self._ids), next(self._ids))

    def _place_of(self, word: int) -> tuple[Sentence, int] | None:
        places = (
            (each, at) for each in self._sentences for at, one in enumerate(each.entries) if one.id == word
        )
        return next(places, None)

    def _place_corrected_by(self, word: Word) -> tuple[Sentence, int] | None:
        sentence = next((each for each in reversed(self._sentences) if not each.is_typed), None)
        for at, entry in reversed(list(enumerate(sentence.entries if sentence else ()))):
            if sentence and isinstance(entry.event, Word) and entry.text not in MARKS:
                return (sentence, at) if entry.is_doctors or entry.event.text == word.corrects else None
        return None

    def _sentence_with(self, block: int) -> Sentence | None:
        standing = (each for each in self._sentences if not each.is_withdrawn)
        return next((each for each in standing if block in (each.id, each.rest_id)), None)

    def _refresh(self, *changed: Sentence) -> None:
        for sentence in changed:
            sentence.refresh()
        self._changed += changed
        self.held = [each for each in self._sentences if each.is_held]
        if len(self._sentences) - len(self.held) > MOST_SENTENCES:
            old = set([each for each in self._sentences if not each.is_held][:-KEPT_SENTENCES])
            self._sentences = [each for each in self._sentences if each not in old]
        self._desk = replace(
            self._desk,
            blocks=tuple(block for each in self._sentences for block in each.blocks),
            has_left_over=any(each.is_left_over for each in self.held),
        )
        self.may_overrule_pin = any(each.may_overrule_pin for each in self.held)
        self.caption = " ".join(filter(None, (each.caption for each in self._sentences[-MOST_SENTENCES:])))
