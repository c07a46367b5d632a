"""Writes months, days and years: "march third" becomes "March 3rd"."""

import re

from daemon.asr.itn.rule_context import Speech, Written
from daemon.text.numbers import ORDINALS, TENS, Run, pair, year_value
from daemon.text.word_lists import word_set

MONTHS = word_set("january february march april may june july august september october november december")
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
WRITTEN_DAY = re.compile(r"\d+(st|nd|rd|th)")
ALSO_VERBS = ("march", "may")
BEFORE_MONTH = word_set("in of since until till during last next early late mid")
BEFORE_DATE = WEEKDAYS | word_set("on for by from to is was before after")
SUBJECTS = word_set("i you we he she it they that this there which who")
AFTER_VERB_MAY = word_set("be have not also need help cause make take feel want")
BEFORE_YEAR = MONTHS | word_set("in since year early late")
BEFORE_YEAR_OR_AMOUNT = word_set("of from until till around was")


def date(speech: Speech) -> Written | None:
    speech, word = speech.to_sentence_end(), speech.word(0)
    if word in WEEKDAYS:
        return Written(word.capitalize(), 1)
    if word in MONTHS:
        return _month_and_day(speech)
    if speech.previous != "the" and speech.previous not in MONTHS - {*ALSO_VERBS}:
        return None
    if speech.back(2) == "in" and speech.previous in MONTHS:  # "in april first thing"
        return None
    day = _day_at(speech, 0)
    if day and (speech.previous in MONTHS or speech.back(2) in MONTHS or _is_of_month(speech, day.length)):
        return day
    return None


def _month_and_day(speech: Speech) -> Written | None:
    word = speech.word(0)
    if word in ALSO_VERBS and not _is_month(speech):
        return None
    day = None if speech.previous == "in" else _day_at(speech, 1)
    if day is None:
        return Written(word.capitalize(), 1)
    return Written(f"{word.capitalize()} {day.text}", 1 + day.length)


def _is_month(speech: Speech) -> bool:
    """Whether "may" or "march" is the month here, and not the verb."""
    if speech.previous in SUBJECTS:
        return False
    following = speech.word(1)
    if speech.previous in BEFORE_MONTH or (
        speech.back(2) in MONTHS and speech.previous in ("or", "and", "to")
    ):
        return following not in AFTER_VERB_MAY
    if following == "first":  # "the rash may first appear"
        return speech.previous in BEFORE_DATE or speech.word(0) == "march"
    if following == "the":
        return speech.previous in BEFORE_DATE and _day_at(speech, 2) is not None
    return following in ORDINALS or following in ("nineteen", "twenty", "thirty", "of")


def _is_of_month(speech: Speech, at: int) -> bool:
    return speech.word(at) == "of" and speech.word(at + 1) in MONTHS


def _day_at(speech: Speech, at: int) -> Written | None:
    word = speech.word(at)
    if word in ORDINALS:
        return Written(_ordinal(ORDINALS[word]), 1)
    if word in ("twenty", "thirty") and (ones := ORDINALS.get(speech.word(at + 1), 10)) < 10:
        day = TENS[word] + ones
        return Written(_ordinal(day), 2) if day <= 31 else None
    return None


def _ordinal(day: int) -> str:
    ending = "th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{day}{ending}"


def year(run: Run, speech: Speech) -> str | None:
    """The run as a year, given a cue: "twenty twenty" may be eyesight, and "two thousand" a dose."""
    halves, value = pair(run), year_value(run)
    if halves and 1930 <= value < 2000:
        return str(value)
    if not 1900 < value < 2040 or value == 2030:
        return None
    is_round = value % 5 == 0
    is_cued = _expects_year(speech) or (speech.previous in BEFORE_YEAR_OR_AMOUNT and not is_round)
    return str(value) if is_cued and (halves or value >= 2000) else None


def _expects_year(speech: Speech) -> bool:
    cue = speech.back(2) if speech.previous == "of" else speech.previous
    return cue in BEFORE_YEAR or WRITTEN_DAY.fullmatch(cue) is not None
