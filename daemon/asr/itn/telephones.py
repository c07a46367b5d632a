"""Telephone numbers, and other strings of digits."""

from daemon.asr.itn.measures import unit_at
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import ENDINGS, follows_number
from daemon.text.numbers import BELOW_HUNDRED, DIGITS, OH, ONES, SCALES, TENS
from daemon.text.units import COUNTED
from daemon.text.word_lists import word_set

CALLING = word_set("call calling dial ring phone telephone fax text number line hotline reach")
BEFORE_DIGITS = word_set("call calling dial ring phone extension room suite code number")
CUE_WORDS = 6  # as in "the number for the front desk is"
REPEATS = {"double": 2, "triple": 3}
SHORTEST, SHORTEST_GROUP = 7, 3
EMERGENCY = "911"


def telephone(speech: Speech) -> Written | None:
    """A telephone number or a code. Other digits may be separate numbers: "two three four times"."""
    is_cued = speech.has_mentioned(CALLING, CUE_WORDS)
    text, length = _digits(speech, is_cued=is_cued)
    if len(text) < SHORTEST_GROUP or follows_number(speech):
        return None
    if speech.word(length) in {*COUNTED, *SCALES, *ENDINGS, "point"} or unit_at(speech, length):
        return None
    is_one_by_one = all(word in DIGITS or word in REPEATS for word in speech.span(0, length))
    if len(text) < SHORTEST:
        if text.startswith(EMERGENCY):  # "call nine one one one more time"
            return Written(text, length) if text == EMERGENCY and (is_one_by_one or is_cued) else None
        return Written(text, length) if _is_code(speech, length, is_one_by_one=is_one_by_one) else None
    if text in "0123456789" or text in "9876543210":  # counting aloud
        return None
    if is_one_by_one or is_cued or all(word in DIGITS for word in speech.span(0, SHORTEST_GROUP)):
        groups = _grouped(text) or (text if is_one_by_one else None)
        return Written(groups, length) if groups else None
    return None


def _is_code(speech: Speech, length: int, *, is_one_by_one: bool) -> bool:
    """As in "room two fourteen", "call nine eight eight" and "text it to seven four one seven four one"."""
    is_fluent = not any(speech.pauses_before(at) for at in range(1, length))
    if speech.has_mentioned(BEFORE_DIGITS, 2):
        return is_one_by_one or (is_fluent and SCALES.keys().isdisjoint(speech.span(0, length)))
    return (
        is_one_by_one and is_fluent and length > SHORTEST_GROUP and speech.has_mentioned(CALLING, CUE_WORDS)
    )


def _digits(speech: Speech, *, is_cued: bool) -> tuple[str, int]:
    """The digits, and their length in words. Without a cue, a pause after a digit or two ends them."""
    text, at, group_start = "", 0, 0
    if speech.word(0) in OH and not is_cued and speech.word(1) not in DIGITS:
        return text, at
    while piece := digits_at(speech, at):
        if at and speech.pauses_before(at):
            is_short = len(text) - group_start < SHORTEST_GROUP and len(text) < SHORTEST - 1
            is_whole = text == EMERGENCY or (len(text) >= 10 and _grouped(text))
            if is_whole or (is_short and not is_cued and not EMERGENCY.startswith(text + piece.text)):
                break
            group_start = len(text)
        text, at = text + piece.text, at + piece.length
    return text, at


def digits_at(speech: Speech, at: int) -> Written | None:
    """The digits of "five", "double oh", "forty five" or "twelve hundred"."""
    word = speech.word(at)
    if word in REPEATS and speech.word(at + 1) in DIGITS:
        return Written(str(DIGITS[speech.word(at + 1)]) * REPEATS[word], 2)
    if word not in BELOW_HUNDRED:
        return Written("0", 1) if word in DIGITS else None
    value, length = BELOW_HUNDRED[word], 1
    if word in TENS and speech.fluent_word(at + 1) in ONES:
        value, length = value + ONES[speech.word(at + 1)], 2
    if (scale := speech.word(at + length)) in ("hundred", "thousand"):
        value, length = value * SCALES[scale], length + 1
    return Written(str(value), length)


def _grouped(text: str) -> str | None:
    if len(text) in (7, 10) or (len(text) == 11 and text[0] == "1"):
        return "-".join(filter(None, (text[:-10], text[-10:-7], text[-7:-4], text[-4:])))
    if len(text) == 11 and text[0] == "0":  # British
        return f"{text[:3]}-{text[3:7]}-{text[7:]}" if text[1] == "2" else f"{text[:5]}-{text[5:]}"
    return None
