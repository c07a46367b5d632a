"""Spoken self-corrections: "fifty, sorry, fifteen units". The second text replaces the first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from daemon.asr.itn.ambiguity import TAKING
from daemon.asr.itn.drugs import is_drug
from daemon.asr.itn.measures import VERBS, unit_at, with_unit
from daemon.asr.itn.number_phrases import NumberPhrase, read_phrase
from daemon.asr.itn.rule_context import Speech, Written
from daemon.protocol.events import COMMA, MARKS, SENTENCE_ENDS, Stake
from daemon.text.numbers import COUNTING, NUMERAL, ONES
from daemon.text.units import CLOCK_UNITS, COUNTED, DOSE_UNITS, DURATIONS, UNITS
from daemon.text.word_lists import word_set

PLAIN_CUES = (
    *("i'm sorry", "i am sorry", "i mean", "i meant", "excuse me", "pardon me", "my mistake", "or rather"),
    *("make that", "scratch that", "no wait", "wait no", "sorry", "correction", "oops"),
)
# These have other uses, so they count only between two numbers of one kind.
CUES = (*PLAIN_CUES, "make it", "no", "actually", "rather")
CUE_WORDS = frozenset(cue.split()[-1] for cue in CUES)
LEAD_INS = word_set("take use give inject it's that's")
REACH = 7  # how many texts back a plain cue can look, as in "20 mg once a day at night, sorry"
# Model-labelled: what a number counts in an interruption, as in "sorry, one moment".
INTERRUPTIONS = word_set("moment sec thing things question questions last other")
PEOPLE = word_set("us you nurses doctors staff team colleagues students residents patients pharmacists")
AFTER_DOSE = word_set(
    "a an at in on by for with before after every each per daily nightly weekly once twice as if when until "
    "and or but then not only please now today tonight tomorrow over out"
)
AFTER_INTERVAL = word_set("apart later before after ago")


@dataclass(frozen=True)
class _Slip:
    text: str  # as it was shown
    is_sure: bool = True  # otherwise the words have another sense too, so nothing is taken back


def cue(speech: Speech) -> Written | None:
    """The words that announce a correction, to stand between commas."""
    if not any(map(_is_correctable, _before_cues(speech.shown)[0][-REACH:])):
        return None
    cues, rest = [], speech
    while spoken := next((each for each in CUES if rest.says(0, each)), None):
        cues.append(spoken)
        rest = rest.after(len(spoken.split()), spoken)
    if not cues:
        return None
    if rest.word(0) in LEAD_INS:
        rest = rest.after(1, rest.word(0))
    slip = _taken_back(rest)
    if slip is None or not slip.is_sure:
        return None
    words = cues[0].split()
    text = " ".join(word.capitalize() if word in ("i", "i'm") else word for word in words)
    return Written(text, len(words), is_aside=True)


def with_correction(speech: Speech, written: Written) -> Written:
    slip = None if written.is_aside else _taken_back(speech)
    if slip is None:
        return written
    if not slip.is_sure:
        return replace(written, doubt=Stake.NUMBER)
    old = slip.text
    if unit := unit_at(speech, 0):  # the number is repeated, so that the dose that stands is whole
        return Written(_in_unit(old, unit.text), unit.length, replaces=old)
    return written if written.text.lower() == old.lower() else replace(written, replaces=old)


def _before_cues(shown: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sentence before the cues that `shown` ends with, and those cues, last first."""
    texts, cues = list(shown), list[str]()
    if texts and texts[-1].lower() in LEAD_INS:
        texts.pop()
    while texts and texts[-1] != "?":  # "no" after a question is an answer
        endings = ((n, " ".join(texts[-n:]).lower()) for n in (3, 2, 1))
        length, ending = next(((n, each) for n, each in endings if each in (*CUES, *MARKS)), (0, ""))
        if not length:
            break
        del texts[-length:]
        cues += [ending] if ending in CUES else []
    start = max((n + 1 for n, text in enumerate(texts) if text in SENTENCE_ENDS), default=0)
    return [text for text in texts[start:] if text != COMMA], cues


def _taken_back(speech: Speech) -> _Slip | None:
    """The shown text that the first words correct."""
    texts, cues = _before_cues(speech.shown)
    if not cues or not texts:
        return None
    is_plain = any(each in PLAIN_CUES for each in cues)
    last = texts[-1]
    if is_drug(speech.word(0)):
        is_swap = is_plain and cues[0] != "no" and is_drug(last.lower())  # "sorry, no ibuprofen" forbids it
        return _Slip(last) if is_swap and speech.word(1) not in VERBS else None
    if unit := unit_at(speech, 0):
        is_dose = NUMERAL.match(last) and _kind(unit.text) == _kind(last) == "dose"
        return _Slip(last) if is_plain and is_dose and last != _in_unit(last, unit.text) else None
    return _number_taken_back(speech, texts, cues[0], is_plain=is_plain)


def _number_taken_back(speech: Speech, texts: list[str], last_cue: str, *, is_plain: bool) -> _Slip | None:
    new = read_phrase(speech)
    if new is None or _is_interruption(new):
        return None
    kind = _kind(new.measure)
    if speech.word(new.length + (not new.unit and bool(kind))) in VERBS:  # "I mean, 40 mg would be too much"
        return None
    if not is_plain and (speech.previous in LEAD_INS or (not kind and new.runs == [("one",)])):  # "no one"
        return None
    numbers = [n for n, text in enumerate(texts) if _is_number(text) and len(texts) - n <= REACH]
    for at in reversed(numbers):
        old, after = texts[at], texts[at + 1 :]
        old_kind = _kind(old) or _kind(after[0] if after else "")
        is_last = not after or (len(after) == 1 and bool(_kind(after[0])))
        is_only = is_plain and len(numbers) == 1
        if kind and old_kind:
            is_match = kind == old_kind and (is_last or is_plain)
        else:
            is_match = (is_last or is_only) and (is_plain or kind in ("", "dose", "tablet"))
        if is_match:
            is_half = "/" in old and new.following != "over" and len(new.runs[0]) == 1  # "150/90, sorry, 80"
            # "Take two, I mean, eight hours apart": the first counts tablets, and the second does not.
            is_taken = at > 0 and (texts[at - 1].lower() in TAKING or is_drug(texts[at - 1].lower()))
            is_other_kind = is_taken and not old_kind and kind in ("duration", "time")
            if is_half or (is_other_kind and speech.word(new.length + 1) in AFTER_INTERVAL):
                return None
            may_forbid = (
                last_cue == "no" and not speech.pauses_before(0) and (not is_plain or new.is_strength)
            )
            return _Slip(old, not (is_other_kind or may_forbid or _may_count_something_else(new)))
    return None


def _is_interruption(new: NumberPhrase) -> bool:
    """As in "sorry, one second" and "sorry, one of the nurses"."""
    if new.unit or new.runs[0][0] not in ONES:
        return False
    if new.following == "of":
        return any(new.speech.word(new.length + n) in PEOPLE for n in (1, 2))
    noun = new.speech.word(new.length + (new.following == "more"))
    return new.runs[0][1:] == ("second",) or noun in INTERRUPTIONS


def _may_count_something_else(new: NumberPhrase) -> bool:
    """As in "sorry, two people are waiting"."""
    if new.unit or new.length > 1 or new.runs[0][0] not in ONES:
        return False
    word = new.speech.fluent_word(1)
    return bool(word) and not (word in AFTER_DOSE or word in COUNTING or _kind(word) or is_drug(word))


def _in_unit(dose: str, unit: str) -> str:
    return with_unit(dose.rpartition(" ")[0], unit)


def _is_number(text: str) -> bool:
    return text[0].isdigit() or text.lower().split()[0] in COUNTING


def _is_correctable(text: str) -> bool:
    return _is_number(text) or is_drug(text.lower())


def _kind(text: str) -> str:
    """What the last word measures or counts. Empty if it does neither."""
    word = "percent" if text.endswith("%") else text.rpartition(" ")[2]
    if word in CLOCK_UNITS.values():
        return "time"
    if word.lower() in DOSE_UNITS:
        return "dose"
    if word in DURATIONS:
        return "duration"
    if word.removesuffix("s") in ("pill", "tab", "capsule"):
        return "tablet"
    is_measure = word in UNITS or word in COUNTED
    return word.removesuffix("s").replace("tre", "ter") if is_measure else ""  # as litre or liter
