"""Finds the latest instruction with a dose. A full stop can be wrong, so one may take several sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile, pairwise

from daemon.protocol.events import MARKS, SENTENCE_ENDS, Gap, Unclear, Word
from daemon.room.captions.pin.amounts import is_garbled, without_retractions
from daemon.room.captions.pin.prohibition import may_forbid_next, orders_excess
from daemon.room.captions.pin.sentence_cues import (
    A_NUMBER,
    CUT_SHORT,
    ENDS_IN_COUNT,
    SLIP,
    UNFINISHED,
    SentenceCues,
)
from daemon.text.phrases import phrases_of, with_marks_joined

LONGEST_PAUSE_S = 15  # between two doses of one instruction


@dataclass(frozen=True)
class ShownSentence:
    """A sentence, as far as the patient has had it."""

    utterance: int
    began: float
    grown: float  # when it got its last word
    events: tuple[Word | Gap | Unclear, ...] = ()
    is_over: bool = False  # it has ended, though it may have no final mark
    is_paused: bool = False  # the doctor has paused since its last word
    is_erased: bool = False

    @cached_property
    def words(self) -> list[Word]:
        return [event for event in self.events if isinstance(event, Word)]

    @cached_property
    def cues(self) -> SentenceCues:
        return cues_of_words(self.words)

    @cached_property
    def has_hole(self) -> bool:
        """Whether words may be missing. They could be a "not" or an "if"."""
        return len(self.words) < len(self.events) or any(word.corrects for word in self.words)

    @cached_property
    def takes_back(self) -> bool:
        """Whether the sentence may take back a number of an earlier sentence."""
        own = {word.text for word in self.words}
        opening = SentenceCues(A_NUMBER.split(self.cues.text)[0])
        return opening.has_slip or any(word.replaces not in (None, *own) for word in self.words)

    @property
    def has_ended(self) -> bool:
        last = self.events[-1] if self.events else None
        return self.is_over or (isinstance(last, Word) and last.text in SENTENCE_ENDS)

    @property
    def is_settled(self) -> bool:
        return self.has_ended or self.is_paused


@dataclass(frozen=True)
class Instruction:
    words: Sequence[Word]
    said_at: float  # when its last dose was said


def cues_of_words(words: Iterable[Word]) -> SentenceCues:
    phrases = with_marks_joined(phrases_of(replace(word, replaces=None) for word in words))
    return SentenceCues(" ".join(phrase.text + phrase.closing for phrase in phrases).lower())


def latest_instruction(sentences: Iterable[ShownSentence]) -> Instruction | None:
    """Returns the latest instruction, or None unless that is whole and still stands."""
    runs = _runs(each for each in sentences if each.cues.gist or each.has_hole)
    while runs and not _has_dose(runs[-1]):
        if any(map(_overrules, runs.pop())):
            return None
    if not runs or not _is_whole(run := runs[-1]) or (len(runs) > 1 and _may_hide_condition(runs[-2][-1])):
        return None
    if _may_be_forbidden(runs):
        return None
    words = without_retractions([word for each in run for word in each.words])
    if words is None or not _is_instruction(run, words):
        return None
    return Instruction(words, max(each.grown for each in run if each.cues.has_dose or each.takes_back))


def _runs(sentences: Iterable[ShownSentence]) -> list[list[ShownSentence]]:
    """Groups sentences that may belong together. Joining too many costs only space, as no word changes."""
    runs: list[list[ShownSentence]] = []
    for sentence in sentences:
        if runs and (_awaits_more(runs[-1]) or _goes_on(runs[-1], sentence)):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    return runs


def _awaits_more(run: Sequence[ShownSentence]) -> bool:
    """Whether the run ends in a condition, which may go on with "And", or a "Sorry." with no new number."""
    for sentence in reversed(run):
        cues = sentence.cues
        if cues.needs_sentence_after or (cues.has_slip and not cues.has_number and _has_number(run)):
            return True
        if cues.has_dose or not cues.text.startswith("and "):
            break
    return False


def _goes_on(run: Sequence[ShownSentence], sentence: ShownSentence) -> bool:
    cues = sentence.cues
    if cues.has_dose and sentence.began - run[-1].grown > LONGEST_PAUSE_S and not sentence.takes_back:
        return False
    return (
        (sentence.takes_back and _has_number(run))
        or cues.needs_sentence_before
        or (cues.may_qualify_last and (_has_dose(run) or run[-1].cues.may_qualify_next))
        or (cues.has_dose and run[-1].cues.may_qualify_next)
        or (cues.has_dose and ENDS_IN_COUNT.search(run[-1].cues.text) is not None)
    )


def _has_dose(run: Iterable[ShownSentence]) -> bool:
    return any(each.cues.has_dose for each in run)


def _has_number(run: Iterable[ShownSentence]) -> bool:
    return any(each.cues.has_number for each in run)


def _overrules(sentence: ShownSentence) -> bool:
    """Whether a sentence overrules the last dose. It must be settled, as "2" may yet become "2 weeks"."""
    return sentence.has_hole or (sentence.is_settled and sentence.cues.may_overrule)


def _may_hide_condition(sentence: ShownSentence) -> bool:
    """Unless it has a dose of its own, a sentence with a hole may have been a condition."""
    last = next((each for each in reversed(sentence.events) if not _is_mark(each)), None)
    return sentence.has_hole and not (sentence.cues.has_dose and isinstance(last, Word))


def _may_be_forbidden(runs: Sequence[Sequence[ShownSentence]]) -> bool:
    """Whether a false stop may have cut a negation from the last run, or from one of its doses."""
    cues = [each.cues for run in runs for each in run]
    first = len(cues) - len(runs[-1])
    starts = (n for n in range(first, len(cues)) if n == first or cues[n].has_dose)
    return any(may_forbid_next(cues[:n], cues[n]) for n in starts)


def _is_mark(event: Word | Gap | Unclear) -> bool:
    return isinstance(event, Word) and event.text in MARKS


def _is_whole(run: Sequence[ShownSentence]) -> bool:
    last = run[-1]
    if any(each.has_hole or each.is_erased for each in run):
        return False
    if CUT_SHORT.search(last.cues.text):
        return False
    may_go_on = any(each.cues.has_condition for each in run) or UNFINISHED.search(last.cues.text)
    return last.has_ended or (last.is_paused and not may_go_on)


def _is_instruction(run: Sequence[ShownSentence], standing: Sequence[Word]) -> bool:
    """Whether the run is an order with no unresolved slip, and no question but one that acts as an "if"."""
    cues, whole = [each.cues for each in run], cues_of_words(standing)
    doses = [each for each in cues if each.has_dose]
    body = dropwhile(lambda each: each.may_ask_condition and not each.has_dose, cues)
    if not whole.has_dose or any(each.is_question for each in body):
        return False
    if is_garbled(whole.text) or orders_excess(whole.text):
        return False
    if any(_restates_amount(earlier, later) for earlier, later in pairwise(run)):
        return False
    is_no_order = all(each.is_only_condition for each in doses) or any(each.is_report for each in doses)
    if is_no_order and not any(each.is_order for each in cues):
        return False
    number = A_NUMBER.search(whole.text)
    return not (number and SLIP.search(whole.text, number.end()))


def _restates_amount(earlier: ShownSentence, later: ShownSentence) -> bool:
    """Whether a bare amount follows a dose, as in "Take 50 mg. 15 mg.", so that either may stand."""
    return earlier.cues.has_dose and later.cues.is_bare_amount and not later.takes_back
