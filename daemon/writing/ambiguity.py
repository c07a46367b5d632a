"""When number words can be read in two ways. They then stay words, and say what the doctor said."""

import re
from decimal import Decimal
from itertools import pairwise

from daemon.writing.cardinals import OH, ONES, SCALES, TENS, Run, cardinal, colloquial, exact
from daemon.writing.lookahead import word_set
from daemon.writing.measures import COUNTED, DOSE_FORMS, DURATIONS, SYMBOLS, unit_at
from daemon.writing.phrases import Phrase

BEFORE_COUNT = word_set("take takes taking took give giving use using inject swallow chew him her them you")
OPEN_RANGE = re.compile(r"(?<!\S)(\d+(?:\.\d+)?) (?:up )?(?:to|or)(?: maybe| even| about)?$")
LARGEST_DOSE = 10_000  # in mg or mL
SOUND_LIKE_DIGITS = ("to", "too", "for")


def is_ambiguous(phrase: Phrase) -> bool:
    return (
        _may_share_scale(phrase)
        or any(_may_start_with_count(run, phrase) for run in phrase.runs)
        or _may_end_with_count(phrase.runs[-1], phrase)
        or _may_be_noun_point(phrase.runs[0], phrase)
        or _may_be_misheard(phrase.runs[-1], phrase)
        or _is_fraction_of_scale(phrase.runs[0], phrase)
        or _is_too_large(phrase.runs[-1], phrase)
    )


def _may_share_scale(phrase: Phrase) -> bool:
    """As in "two to three hundred", which is seldom 2 to 300."""
    values = [exact(run) or colloquial(run) or Decimal(0) for run in phrase.runs]
    if shown_low := OPEN_RANGE.search(" ".join(phrase.speech.before)):
        values.insert(0, Decimal(shown_low[1]))
    return any(0 < 100 * low < high for low, high in pairwise(values))


def _may_start_with_count(run: Run, phrase: Phrase) -> bool:
    """As in "one fifty milligram tablet", "twenty five hundred milligram tablets"."""
    is_taken = phrase.speech.previous in BEFORE_COUNT
    is_adjective = bool(phrase.unit) and not phrase.unit.endswith("s")
    if run[0] in ONES and run[1:2] == ("point",):  # "take two point five milligram tablets"
        is_plural_count = is_taken and is_adjective and run[0] != "one"
        return is_plural_count and phrase.following in DOSE_FORMS and phrase.following.endswith("s")
    if not _splits_in_two(run) or phrase.unit in ("AM", "PM"):
        return False
    if phrase.unit:
        return is_taken or is_adjective or phrase.following in DOSE_FORMS
    return is_taken or phrase.following in COUNTED


def _splits_in_two(run: Run) -> bool:
    if colloquial(run):
        return run[1] not in OH
    return run[0] in TENS and run[2:3] == ("hundred",)


def _may_end_with_count(run: Run, phrase: Phrase) -> bool:
    """As in "twenty two times a day", "five hundred thirty minutes before", "fifty one tablet"."""
    if phrase.unit or len(run) == 1 or run[-1] in SCALES or run[-1] == "half" or run[-2] == "point":
        return False
    if phrase.following == "times":
        return True
    if phrase.following in DOSE_FORMS and run[-1] == "one" and not phrase.following.endswith("s"):
        return True
    is_long = "point" in run or ((cardinal(run) or 0) > 100 and "and" not in run)
    return is_long and phrase.following in COUNTED


def _may_be_noun_point(run: Run, phrase: Phrase) -> bool:
    """As in "at one point two of them", "the point two weeks ago"."""
    if phrase.unit:
        return False
    if run[0] == "point":
        return phrase.speech.previous in ("the", "a", "my", "your") or phrase.following in DURATIONS
    is_idiom = phrase.speech.previous == "at" and run[:2] == ("one", "point")
    return is_idiom and phrase.following in {*COUNTED, "of"}


def _may_be_misheard(run: Run, phrase: Phrase) -> bool:
    """As in "twenty to milligrams"."""
    if phrase.unit or run[-1] not in {*TENS, *SCALES} or phrase.following not in SOUND_LIKE_DIGITS:
        return False
    return unit_at(phrase.speech, phrase.length + 1) is not None


def _is_fraction_of_scale(run: Run, phrase: Phrase) -> bool:
    """As in "half a million", "a quarter of a million"."""
    return run[0] == "a" and not {"half", "quarter", "quarters"}.isdisjoint(phrase.speech.before[-2:])


def _is_too_large(run: Run, phrase: Phrase) -> bool:
    """As in "five hundred one thousand milligrams", where the doctor thought again."""
    return SYMBOLS.get(phrase.unit, phrase.unit) in ("mg", "mL") and (exact(run) or 0) > LARGEST_DOSE
