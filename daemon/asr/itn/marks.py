"""Overrides the punctuation model around numbers: where a comma is needed, and where no mark may stand."""

from daemon.asr.itn.addresses import SIGNS
from daemon.asr.itn.corrections import CUE_WORDS
from daemon.asr.itn.notations import awaits_signed_score
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import is_number_word
from daemon.asr.itn.spelling import is_letter, is_spelling
from daemon.text.numbers import COUNTING, OH, ends_in_numeral
from daemon.text.units import COUNTED, DURATIONS, UNITS

# A mark may stand before these: "day one take six, day two take five".
MAY_OPEN_CLAUSE = frozenset(word for word in DURATIONS if not word.endswith("s")) | {"dose", "drop", "spray"}
UNFINISHED = (("and",), ("and", "a"), *(("point", zero) for zero in OH))


def are_neighbours(left: str, right: str) -> bool:
    """Whether the texts would read as one number, as "20 5 mg" does, with no comma between them."""
    return ends_in_numeral(left) and right[0].isdigit()


def needs_comma(speech: Speech, written: Written) -> bool:
    """Whether the text for the first words must be kept from the last, whatever mark was proposed."""
    if written.is_aside or (written.replaces and speech.previous in CUE_WORDS):
        return True
    text = written.text
    is_apart = speech.pauses_before(0) and _ends_in_number(speech) and _starts_with_number(text)
    return bool(speech.shown) and (is_apart or are_neighbours(speech.shown[-1], text))


def may_lose_mark(speech: Speech) -> bool:
    """Whether the mark proposed before the first word must wait until that word's text is known."""
    is_number = is_number_word(speech.word(0)) or speech.word(0) in OH
    return _binds_to_number(speech) or (
        is_number and (_ends_in_number(speech) or speech.previous in ("point", *OH))
    )


def keeps_mark(speech: Speech, text: str) -> bool:
    """Whether the proposed mark can stand before `text`. Between numerals, a stop looks like a point."""
    is_like_decimal = speech.break_before(0).mark == "." and are_neighbours(speech.previous, text)
    return not is_like_decimal and not _binds_to_number(speech)


def is_number_unfinished(speech: Speech) -> bool:
    """Whether the shown words stop inside a number, as "100 and" does. A stop would make it look whole."""
    words = ["", *(word for word in speech.before if word != ".")]
    for ending in UNFINISHED:
        if tuple(words[-len(ending) :]) == ending:
            number = words[-len(ending) - 1]
            return ending[0] == "point" or ends_in_numeral(number) or number in COUNTING
    return False


def _binds_to_number(speech: Speech) -> bool:
    """Whether the first word is what the shown number measures or counts."""
    word = speech.word(0)
    if word in MAY_OPEN_CLAUSE and speech.pauses_before(0):
        return False
    is_pronoun = speech.previous == "one" and word.endswith("s")  # "try this one. Tablets are cheaper"
    return (word in UNITS or word in COUNTED) and _ends_in_number(speech) and not is_pronoun


def _ends_in_number(speech: Speech) -> bool:
    return ends_in_numeral(speech.previous) or speech.previous in COUNTING


def _starts_with_number(text: str) -> bool:
    first = text.split()[0].rstrip(",")
    return first[0].isdigit() or first in COUNTING


def is_often_paused(speech: Speech) -> bool:
    """Whether the words stop inside a spelling, an address or a correction, where speakers hesitate."""
    *_, last = speech.words
    if last in (*SIGNS, "slash") or last in CUE_WORDS or is_spelling(speech) or awaits_signed_score(speech):
        return True
    is_slow = len(speech.words) == 1 or speech.pauses_before(len(speech.words) - 1)
    return is_letter(last) and is_slow and not {"a", "i"}.issuperset(speech.words)
