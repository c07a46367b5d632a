"""Handles a number that runs across a pause and might be two: "at nine, point five milligrams"."""

from dataclasses import replace

from daemon.asr.itn.combinations import combination
from daemon.asr.itn.drugs import is_drug, medicine_before
from daemon.asr.itn.neighbours import TREATMENTS, Rule, is_label
from daemon.asr.itn.number_phrases import NumberPhrase, read_phrase
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import FRACTIONS, last_run
from daemon.asr.itn.telephones import telephone
from daemon.asr.itn.times import ONLY_BEFORE_TIME, clock
from daemon.protocol.events import Stake
from daemon.text.numbers import COUNTING, DIGITS, OH, SCALES, Run, amount
from daemon.text.units import DOSE_FORMS
from daemon.text.word_lists import word_set

BEFORE_RESULT = word_set("is was are were")


def with_hesitations(speech: Speech, write: Rule) -> Written:
    """The first text from `write`, split or marked doubtful if each side of a pause can stand alone."""
    whole = write(speech)
    at = next((n for n in range(1, whole.length) if _may_part_at(speech, n, whole.length)), None)
    if at is None or whole in (telephone(speech), combination(speech)):
        return whole
    head, word = last_run(speech.span(0, at)), speech.word(at)
    rest = speech.span(at + (word in ("and", *OH)), whole.length)
    rest = ("a", *rest) if word in SCALES else rest
    link = " and " if word == "and" else ", oh, " if word in OH else ", "
    parts = _text_of(Speech(speech.shown, speech.span(0, at), True), write) + link
    parts += _text_of(Speech(["then"], rest, True), write)
    tail = read_phrase(Speech((), [*rest, *speech.words[whole.length :]], speech.is_last))
    is_dose = tail is not None and tail.measure in TREATMENTS
    if is_dose and len(head) == at and is_label(speech):
        return Written(parts, whole.length)
    if word in OH or (is_dose and speech.previous in ONLY_BEFORE_TIME and clock(head)):
        return Written(parts, whole.length, Stake.NUMBER, (whole.text,))
    if _is_surely_one(speech, at, tail):
        return whole
    return replace(whole, doubt=Stake.NUMBER, rivals=(parts,), is_joined=True)


def _may_part_at(speech: Speech, at: int, length: int) -> bool:
    """Whether a pause lies between a finished number and what could start another."""
    head, word = last_run(speech.span(0, at)), speech.word(at)
    if not head or head[-1] not in COUNTING or not speech.pauses_before(at):
        return False
    if head[-1] in ("zero", "nought"):  # "zero, point five" and "point zero, five" are unfinished
        return False
    rest = speech.span(at + 1, length)
    if word == "and":  # unlike that of "between ten and twenty"
        return not FRACTIONS.isdisjoint(rest) or (head[-1] in SCALES and speech.previous != "between")
    if word in OH:
        return bool(rest) and rest[0] in {*COUNTING, *DIGITS, "point"}
    return word in SCALES or (word == "point" and bool(rest))


def _is_surely_one(speech: Speech, at: int, tail: NumberPhrase | None) -> bool:
    if tail is None:  # only "and a half tablet" can be a dose of its own, unlike "and a half tablets"
        following = speech.word(_after_fraction(speech, at))
        return following != "a" and (following not in DOSE_FORMS or following.endswith("s"))
    if tail.measure in TREATMENTS:
        return _only_whole_is_plausible(speech, speech.span(0, at), tail)
    is_of_dose = any(word == "dose" or is_drug(word) for word in speech.sentence)
    return speech.previous in BEFORE_RESULT and speech.word(at) != "and" and not is_of_dose


def _after_fraction(speech: Speech, at: int) -> int:
    """The index after the fraction whose "and" is at `at`."""
    return at + (2 if speech.word(at + 1) in FRACTIONS else 3)


def _only_whole_is_plausible(speech: Speech, head: Run, tail: NumberPhrase) -> bool:
    """As in "metformin five, hundred milligrams"."""
    medicine, phrase = medicine_before(speech), read_phrase(speech)
    if medicine is None or phrase is None:
        return False
    whole, *parts = (
        bool(value and medicine.is_plausible(value, tail.unit))
        for value in map(amount, (phrase.runs[0], head, tail.runs[0]))
    )
    return whole and not any(parts)


def _text_of(speech: Speech, write: Rule) -> str:
    texts = []
    while speech.words:
        written = write(speech)
        texts.append(written.text)
        speech = speech.after(written.length, written.text)
    return " ".join(texts)
