"""Turns the visit log's changes into captions, on each of the patient's outputs.

No text is inserted into the utterance being spoken. That is erased, and written again below the new text.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from daemon.protocol.events import MARKS, SENTENCE_ENDS, Event, SpeakerChange
from daemon.protocol.ids import UtteranceId, WordId
from daemon.room.captions.pin.pin import Pin, may_overrule
from daemon.room.captions.roll_up import RollUp
from daemon.room.visit import changes
from daemon.room.visit.log import VisitLog
from daemon.room.visit.utterance import NO_BREAK, LogWord, Utterance, caption_of, for_captions
from daemon.settings import ReadingSettings
from daemon.text.phrases import NEW_LINE, Phrase, phrases_of
from hw.views import CaptionFrame, Layout

CORRECTION, CONFIRMED, TYPED = "[Correction]", "[Confirmed]", "[Typed]"
PARTLY_CONFIRMED, RESTORED = "[Partly checked]", "[Right after all]"
QUOTED_WHOLE, QUOTED_START = 8, 2  # phrases
NEARBY = 30  # utterances that a quotation could be taken for
LINE_BREAK = Phrase(NEW_LINE)

KEPT_STEPS = 200
CATCH_UP_S, DRAINED_S = 0.5, 30  # replay steps for a new output; no row waits DRAINED_S
TICK_S = 0.1


class _Step(NamedTuple):
    """One addition or erasure, kept so that a new output can replay it."""

    at: float
    utterance: UtteranceId
    phrases: Sequence[Phrase] | None  # None erases the utterance
    is_sent: bool = False
    label: str = ""

    def apply(self, roll_up: RollUp) -> None:
        if self.phrases is None:
            roll_up.erase(self.utterance)
        else:
            roll_up.add(self.phrases, self.utterance, self.at, is_sent=self.is_sent, label=self.label)


class Screens:
    def __init__(self) -> None:
        self._roll_ups: dict[Hashable, RollUp] = {}
        self._reading = ReadingSettings()
        self.follow(VisitLog())

    def __contains__(self, output: Hashable) -> bool:
        return output in self._roll_ups

    def follow(self, log: VisitLog) -> None:
        """Subscribes to a new visit's log, and clears every output."""
        self._pin = Pin(self._reading.pin_seconds)
        self._steps: deque[_Step] = deque(maxlen=KEPT_STEPS)
        self._labels: dict[UtteranceId, str] = {}
        self._changed: dict[UtteranceId, frozenset[WordId]] = {}  # the words that the latest label is about
        self._log = log
        self._open: Utterance | None = None
        self._last: UtteranceId | None = None  # the utterance that ends the patient's text
        # Held text may be "sorry, 40 mg", and then 14 mg must not stay pinned.
        self._hiding_pin = {each.id for each in log.held if may_overrule(for_captions(each.words))}
        for each in log.utterances:  # a resumed log has text that may overrule a dose that is corrected later
            if words := for_captions(each.words[: each.shown]):
                self._pin.add(
                    words, each.id, each.words[0].start - self._pin.seconds, is_over=not each.is_held
                )
        for roll_up in self._roll_ups.values():
            roll_up.begin_visit()
        log.subscribe(self._on_changes)

    def arrange(self, layouts: Mapping[Any, Layout], reading: ReadingSettings, now: float) -> None:
        """Sets the outputs. A new one starts with the text that it would have had."""
        kept = self._roll_ups if reading == self._reading else {}
        self._reading, self._pin.seconds = reading, reading.pin_seconds
        self._roll_ups = {
            output: kept.get(output) or self._caught_up(layout, now) for output, layout in layouts.items()
        }

    def frame(
        self, output: Hashable, now: float, notice: str = "", *, is_saving: bool = False
    ) -> CaptionFrame:
        if output not in self:
            return CaptionFrame()
        roll_up = self._roll_ups[output]
        roll_up.set_saving(is_saving)
        pinned = () if self._hiding_pin else self._pin.rows(roll_up.layout, now)
        return CaptionFrame(roll_up.rows(now, notice), pinned, roll_up.says_saving)

    def _on_changes(self, made: Sequence[changes.Change], now: float) -> None:
        for change in made:
            if (utterance := change.utterance).speaker.includes_doctor:
                self._show(change, now)
                if utterance.is_open or (self._open and self._open.id == utterance.id):
                    self._open = utterance if utterance.is_open else None
                hides_pin = utterance.is_held and may_overrule(for_captions(utterance.words))
                (self._hiding_pin.add if hides_pin else self._hiding_pin.discard)(utterance.id)
        if self._open and self._open.shown and self._last != self._open.id:
            self._write_anew(self._open, now, is_sent=False)

    def _show(self, change: changes.Change, now: float) -> None:
        utterance, is_last = change.utterance, self._last == change.utterance.id
        match change:
            case changes.Released(start=start, is_sent=is_sent) if start and is_last:
                self._write(utterance, start, now, is_sent=is_sent)
            case changes.Released(is_sent=is_sent, changed=changed):
                self._write_anew(utterance, now, CORRECTION if changed else "", changed, is_sent=is_sent)
            case changes.Revised(word=word) if is_last:  # the recogniser is quick enough to need no new line
                self._pin.add([word], utterance.id, now, is_over=False)
                self._step(_Step(now, utterance.id, phrases_of([word])))
            case changes.Corrected(changed=changed, is_confirmation=True):
                self._write_anew(utterance, now, CONFIRMED, changed, is_sent=True)
            case changes.Corrected(changed=changed):
                self._write_anew(utterance, now, CORRECTION, changed, is_sent=True)
            case changes.Revised():
                changed = frozenset(each.id for each in utterance.last_shown if each.text not in MARKS)
                self._write_anew(utterance, now, CORRECTION, frozenset([max(changed)]), is_sent=True)
            case changes.Restored() if utterance.last_shown:
                self._labels[utterance.id], self._changed[utterance.id] = RESTORED, frozenset()
            case changes.Joined():
                self._erase(utterance, now)
                self._pin.forget(utterance.id)
            case changes.Recalled():
                self._erase(utterance, now)
            case changes.Withdrawn():
                self._erase(utterance, now)
                if utterance.last_shown:
                    words = _ignore(utterance, self._log.utterances[-NEARBY:]).split(" ")
                    note = [Phrase(each.replace(NO_BREAK, " ")) for each in words]
                    self._step(_Step(now, utterance.id, [LINE_BREAK, *note, LINE_BREAK], is_sent=True))
                    self._last = None
            case changes.NoteRepeated() if is_last and not utterance.is_held:  # its row may have cleared
                self._step(_Step(now, utterance.id, phrases_of([utterance.words[-1].current])))
            case changes.Paused():
                self._pin.note_pause()
                self._step(_Step(now, utterance.id, [LINE_BREAK]))

    def _write_anew(
        self,
        utterance: Utterance,
        now: float,
        label: str = "",
        changed: frozenset[WordId] = frozenset(),
        *,
        is_sent: bool,
    ) -> None:
        if label:  # earlier changes stay marked, since the patient may not have read them yet
            self._changed[utterance.id] = changed | self._changed.get(utterance.id, frozenset())
            self._labels[utterance.id] = CORRECTION if self._labels.get(utterance.id) == CORRECTION else label
        self._erase(utterance, now)
        self._write(utterance, 0, now, is_sent=is_sent)

    def _write(self, utterance: Utterance, start: int, now: float, *, is_sent: bool) -> None:
        """Adds the utterance's shown words from `start` on."""
        words = for_captions(utterance.words[start : utterance.shown])
        label = self._labels.get(utterance.id, TYPED if utterance.is_typed else "")
        if label == CONFIRMED and any(each.is_doubtful for each in utterance.words[: utterance.shown]):
            label = PARTLY_CONFIRMED
        is_whole = not (utterance.is_open or utterance.is_held)
        ends_line = is_whole and bool(label or utterance.words[-1].text not in SENTENCE_ENDS)
        self._pin.add(words, utterance.id, now, is_over=ends_line)
        if ends_line:
            self._pin.note_pause()
        heading = [LINE_BREAK, Phrase(label)] if label and not start else []
        changed = self._changed.get(utterance.id, frozenset())
        phrases = [
            phrase.as_changed() if is_changed else phrase
            for is_changed, run in groupby(
                utterance.words[start : utterance.shown], lambda word: word.id in changed
            )
            for phrase in phrases_of(for_captions(run))
        ]
        self._step(_Step(now, utterance.id, heading + phrases + [LINE_BREAK] * ends_line, is_sent, label))
        self._last = utterance.id

    def _erase(self, utterance: Utterance, now: float) -> None:
        self._pin.erase(utterance.id)
        self._step(_Step(now, utterance.id, None))

    def _step(self, step: _Step) -> None:
        self._steps.append(step)
        for roll_up in self._roll_ups.values():
            step.apply(roll_up)

    def _caught_up(self, layout: Layout, now: float) -> RollUp:
        roll_up = RollUp(layout, self._reading)
        for step, (_, until) in zip(
            self._steps, pairwise([*(each.at for each in self._steps), now]), strict=True
        ):
            step.apply(roll_up)
            for moment in (*np.arange(step.at, min(until, step.at + DRAINED_S), CATCH_UP_S).tolist(), until):
                roll_up.rows(moment)
        return roll_up


def _ignore(utterance: Utterance, others: Sequence[Utterance]) -> str:
    """A note that quotes a withdrawn utterance. It warns at both ends, as either may be on screen alone.

    Of a long one it quotes the start, every dose, drug and negation, and whatever sets it apart from others.
    """
    phrases = _quotable(utterance.last_shown)
    vital = {word for each in utterance.last_shown if each.stake for word in each.text.split()}
    quoted = {n for n, each in enumerate(phrases) if n < QUOTED_START or not vital.isdisjoint(each.split())}
    for other in (set(_quotable(each.words)) for each in others if each.blocks and not each.is_withdrawn):
        if other.issuperset(phrases[n] for n in quoted):
            quoted.update(
                [n for n, each in enumerate(phrases) if each not in other][:1] or range(len(phrases))
            )
    parts = [each if n in quoted or len(phrases) <= QUOTED_WHOLE else "..." for n, each in enumerate(phrases)]
    text = " ".join(part for part, run in groupby(parts) for _ in ([part] if part == "..." else run))
    return f'[Ignore "{text}": that was wrong]'


def _quotable(words: Sequence[LogWord]) -> list[str]:
    return caption_of(words).rstrip(".,").split(" ")


def timed_frames(
    events: Iterable[Event], layout: Layout, reading: ReadingSettings
) -> Iterator[tuple[float, CaptionFrame]]:
    """Yields each frame that the patient would have seen of a recording, with its time."""
    log, screens, last = VisitLog(), Screens(), CaptionFrame()
    screens.follow(log)
    screens.arrange({layout: layout}, reading, 0.0)
    timed = (event for event in events if not isinstance(event, SpeakerChange))
    due = {tick: list(batch) for tick, batch in groupby(timed, lambda event: round(event.shown / TICK_S))}
    for tick in count():
        log.add_speech(due.pop(tick, []), tick * TICK_S)
        if (frame := screens.frame(layout, tick * TICK_S)) != last:
            yield tick * TICK_S, (last := frame)
        if not due and frame == CaptionFrame():
            return
