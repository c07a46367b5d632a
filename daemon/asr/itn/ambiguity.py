"""Detects number words that can be read in two ways. They are then shown as words, just as spoken."""

import re
from decimal import Decimal
from itertools import pairwise

from daemon.asr.itn.abbreviations import NUMBERED, UNLESS_BEFORE
from daemon.asr.itn.dates import MONTHS
from daemon.asr.itn.drugs import follows_drug, is_listed_strength, medicine_before
from daemon.asr.itn.measures import SYMBOLS, unit_at
from daemon.asr.itn.number_phrases import NumberPhrase
from daemon.asr.itn.times import BEFORE_LEVEL, READING_CUES
from daemon.text.numbers import (
    BELOW_HUNDRED,
    OH,
    ONES,
    SCALES,
    TENS,
    Run,
    amount,
    cardinal,
    colloquial,
    exact,
)
from daemon.text.units import COUNTED, DOSE_FORMS, DURATIONS
from daemon.text.word_lists import word_set

TAKING = word_set("take takes taking took give giving use using inject swallow chew")
BEFORE_COUNT = TAKING | word_set("him her them you need have just only another")
COUNTS = ("one", "two", "three", "four")  # of tablets in one dose
AFTER_COUNT = (
    *DOSE_FORMS,
    *word_set("daily nightly every each per once twice with before after of"),
    *("a day", "at night", "at bedtime", "as needed", "in the morning", "in the evening"),
)
LABELS = (MONTHS - {"may"}) | word_set("type stage grade phase level class step day week room")
SLIDING_SCALE_CUES = word_set("sugar sugars glucose over above")
OPEN_RANGE = re.compile(r"(?<!\S)(\d+(?:\.\d+)?) (?:up )?(?:to|or)(?: maybe| even| about)?$")
LARGEST_DOSE = 10_000  # in mg or mL
SOUND_LIKE_DIGITS = ("to", "too", "for")


def is_ambiguous(phrase: NumberPhrase) -> bool:
    return (
        _may_share_scale(phrase)
        or any(_may_start_with_count(run, phrase) for run in phrase.runs)
        or may_end_with_count(phrase.runs[-1], phrase)
        or may_end_with_dose(phrase.runs[-1], phrase)
        or _may_hold_smaller_range(phrase)
        or _may_start_with_name(phrase.runs[0], phrase)
        or _may_be_two_numbers(phrase.runs[0], phrase)
        or _may_count_doses_by_clock(phrase.runs[0], phrase)
        or _may_be_noun_point(phrase.runs[0], phrase)
        or _may_be_misheard(phrase.runs[-1], phrase)
        or _is_fraction_of_scale(phrase.runs[0], phrase)
        or _is_too_large(phrase.runs[-1], phrase)
    )


def _may_share_scale(phrase: NumberPhrase) -> bool:
    """As in "two to three hundred", which is seldom 2 to 300."""
    values = [amount(run) or Decimal(0) for run in phrase.runs]
    if shown_low := OPEN_RANGE.search(" ".join(phrase.speech.before)):
        values.insert(0, Decimal(shown_low[1]))
    return any(0 < 100 * low < high for low, high in pairwise(values))


def _may_start_with_count(run: Run, phrase: NumberPhrase) -> bool:
    """As in "one fifty milligram tablet", "twenty five hundred milligram tablets"."""
    is_taken = phrase.speech.previous in BEFORE_COUNT
    is_adjective = bool(phrase.unit) and not phrase.unit.endswith("s")
    if run[0] in ONES and run[1:2] == ("point",):  # "take one point five milligram tablet"
        return is_taken and is_adjective and _agrees_with_dose_form(run[0], phrase)
    if len(run) == 2 and run[0] in COUNTS and run[1] in SCALES:  # "take two hundred milligram tablets"
        return phrase.speech.previous in TAKING and is_adjective and _agrees_with_dose_form(run[0], phrase)
    if not _splits_in_two(run) or phrase.unit in ("AM", "PM"):
        return False
    if phrase.unit:
        is_odd_strength = run[0] != "one" and bool((colloquial(run) or 0) % 25)  # "two twenty milligrams"
        return is_taken or is_adjective or is_odd_strength or phrase.following in DOSE_FORMS
    return is_taken or phrase.following in COUNTED


def _agrees_with_dose_form(count: str, phrase: NumberPhrase) -> bool:
    return phrase.following in DOSE_FORMS and phrase.following.endswith("s") == (count != "one")


def _splits_in_two(run: Run) -> bool:
    if colloquial(run):
        return run[1] not in OH
    return run[0] in TENS and run[2:3] == ("hundred",)


def may_end_with_count(run: Run, phrase: NumberPhrase) -> bool:
    """As in "twenty two times a day", "five hundred thirty minutes before", "forty one at night"."""
    if phrase.unit or len(run) == 1 or run[-1] in SCALES or run[-2] == "point":
        return False
    speech = phrase.speech
    if is_listed_strength(speech, run):
        return False
    if phrase.following in DURATIONS and _may_be_dose(run[:-1], phrase):  # "prednisone forty five days"
        return True
    if run[-1] == "half":  # "take two and a half an hour later"
        return phrase.following == "an"
    if phrase.following in ("times", "hourly"):
        return True
    medicine = medicine_before(speech)
    is_count = run[-1] in COUNTS and run[-2] not in OH and not (medicine and medicine.unit == "units")
    is_reading = speech.previous in BEFORE_LEVEL | {"is"} and speech.has_mentioned(READING_CUES - {"dose"})
    if is_count and not is_reading and any(speech.says(phrase.length, words) for words in AFTER_COUNT):
        return True
    is_long = "point" in run or ((cardinal(run) or 0) > 100 and "and" not in run)
    is_diastolic = speech.previous == "over" and run[-1] in ONES and _ends_number(speech.back(2))
    return (is_long or is_diastolic) and phrase.following in COUNTED


def _may_be_dose(run: Run, phrase: NumberPhrase) -> bool:
    """Whether the run is a plausible dose of the medicine that was just named."""
    medicine, value = medicine_before(phrase.speech), amount(run)
    if medicine is None or value is None:
        return False
    return is_listed_strength(phrase.speech, run) or medicine.is_plausible(value, medicine.unit)


def is_dose_counted(phrase: NumberPhrase) -> bool:
    """Whether a run that may end with a count is spoken of as a dose."""
    speech, run = phrase.speech, phrase.runs[-1]
    if follows_drug(speech) or (speech.previous in TAKING and phrase.following in {*COUNTED, "hourly"}):
        return True
    is_daily = any(speech.says(phrase.length, f"times {often}") for often in ("a day", "per day", "daily"))
    return is_daily and run[-1] in COUNTS


def _ends_number(shown: str) -> bool:
    return shown.isdigit() or shown in BELOW_HUNDRED


def may_end_with_dose(run: Run, phrase: NumberPhrase) -> bool:
    """As on a sliding scale: "over two hundred four units"."""
    if phrase.unit != "units" or not 100 < (amount(run) or 0) < 1000 or run[-1] in SCALES:
        return False
    return bool(phrase.links) or phrase.speech.has_mentioned(SLIDING_SCALE_CUES)


def _may_hold_smaller_range(phrase: NumberPhrase) -> bool:
    """As in "forty one or two tablets", "twenty five or six milligrams"."""
    for first, second in pairwise(phrase.runs):
        tail, high = BELOW_HUNDRED.get(first[-1], 0), exact(second) or 0
        if tail < high <= 3 * tail and high < (amount(first) or 0):
            return phrase.speech.previous != "from"
    return False


def _may_start_with_name(run: Run, phrase: NumberPhrase) -> bool:
    """As in "vitamin d three tablets", "week one twenty five milligrams", "at eight twenty five units"."""
    previous = phrase.speech.previous
    if f"{previous} {run[0]}" in NUMBERED.keys() | UNLESS_BEFORE.keys():
        is_rare_name = run[0] in ("one", "two") and not SCALES.keys().isdisjoint(run[1:2])  # unlike D3
        return not is_rare_name and (bool(phrase.unit) or phrase.following != "times")
    is_dose = phrase.unit not in ("", "AM", "PM")
    return is_dose and _splits_in_two(run) and (previous in LABELS or previous == "at")


def _may_be_two_numbers(run: Run, phrase: NumberPhrase) -> bool:
    """As in "between two hundred and fifty", "may twenty two thousand five"."""
    speech = phrase.speech
    if speech.previous == "between":
        return "and" in run and not phrase.links
    return speech.previous in MONTHS and "thousand" in run[2:] and not phrase.unit


def _may_count_doses_by_clock(run: Run, phrase: NumberPhrase) -> bool:
    """As in "take two a m and one p m"."""
    speech = phrase.speech
    is_second = speech.back(2) == "am" and speech.back(3) in ONES
    return phrase.unit in ("AM", "PM") and len(run) == 1 and (speech.previous in TAKING or is_second)


def _may_be_noun_point(run: Run, phrase: NumberPhrase) -> bool:
    """As in "at one point two of them", "the point two weeks ago"."""
    if phrase.unit:
        return False
    if run[0] == "point":
        return phrase.speech.previous in ("the", "a", "my", "your") or phrase.following in DURATIONS
    is_idiom = phrase.speech.previous == "at" and run[:2] == ("one", "point")
    return is_idiom and phrase.following in {*COUNTED, "of"}


def _may_be_misheard(run: Run, phrase: NumberPhrase) -> bool:
    """As in "twenty to milligrams"."""
    if phrase.unit or run[-1] not in {*TENS, *SCALES} or phrase.following not in SOUND_LIKE_DIGITS:
        return False
    return unit_at(phrase.speech, phrase.length + 1) is not None


def _is_fraction_of_scale(run: Run, phrase: NumberPhrase) -> bool:
    """As in "half a million", "a quarter of a million"."""
    return run[0] == "a" and not {"half", "quarter", "quarters"}.isdisjoint(phrase.speech.before[-2:])


def _is_too_large(run: Run, phrase: NumberPhrase) -> bool:
    """As in "five hundred one thousand milligrams", where the doctor thought again."""
    return SYMBOLS.get(phrase.unit, phrase.unit) in ("mg", "mL") and (exact(run) or 0) > LARGEST_DOSE
