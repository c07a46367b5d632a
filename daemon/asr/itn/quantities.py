"""Writes number phrases in figures: doses, ranges, blood pressures and times."""

from daemon.asr.itn.ambiguity import LABELS, is_ambiguous
from daemon.asr.itn.dates import year
from daemon.asr.itn.measures import unit_at
from daemon.asr.itn.number_phrases import LINKS, NumberPhrase, read_phrase
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import follows_number, run_end
from daemon.asr.itn.times import clock, is_reading, is_time
from daemon.text.numbers import HALVES, ONES, Run, amount, colloquial, exact, numeral
from daemon.text.units import CLOCK_UNITS, COUNTED, DOSE_FORMS, DURATIONS
from daemon.text.word_lists import word_set

POINTERS = word_set("the this that these those which what each every any no another other")
BEFORE_PERIOD = word_set("for in within after about than to")


def quantity(speech: Speech) -> Written | None:
    phrase = read_phrase(speech)
    if phrase is None:
        return None
    if follows_number(speech):
        return phrase.in_words()
    return _pressure(phrase) or _figures(phrase) or phrase.in_words()


def _figures(phrase: NumberPhrase) -> Written | None:
    if not phrase.links and (text := _count_and_strength(phrase)):
        return phrase.in_figures([text])
    if _reads_better_in_words(phrase) or is_ambiguous(phrase):
        return None
    numerals = [_numeral(run, phrase) or "" for run in phrase.runs]
    return phrase.in_figures(numerals) if all(numerals) else None


def _numeral(run: Run, phrase: NumberPhrase) -> str | None:
    if phrase.unit in CLOCK_UNITS.values():
        return clock(run)
    if not phrase.unit and phrase.following not in COUNTED and (text := year(run, phrase.speech)):
        return text
    if (value := exact(run)) is not None:
        return numeral(value)
    if not phrase.unit and phrase.following not in COUNTED and is_time(run, phrase.speech):
        return clock(run)
    value = colloquial(run)
    is_hundreds = (
        phrase.unit or is_reading(run, phrase.speech) or any("hundred" in each for each in phrase.runs)
    )
    return numeral(value) if value and (is_hundreds or _is_band(phrase)) else None


def _is_band(phrase: NumberPhrase) -> bool:
    """As on a sliding scale, where no clock runs from "two oh one to two fifty"."""
    low, high = amount(phrase.runs[0]) or 0, amount(phrase.runs[-1]) or 0
    return phrase.links == ["to"] and low % 50 == 1 and high - low in (49, 99)


def _pressure(phrase: NumberPhrase) -> Written | None:
    speech, run = phrase.speech, phrase.runs[0]
    systolic = amount(run)
    if phrase.links or phrase.unit or phrase.following != "over" or not systolic or not 60 <= systolic <= 300:
        return None
    end = run_end(speech, phrase.length + 1)
    lower = speech.span(phrase.length + 1, end)
    diastolic = amount(lower)
    if not diastolic or not 30 <= diastolic < systolic or speech.word(end) in COUNTED:
        return None  # "a hundred over thirty minutes" is an infusion
    if speech.word(end) in LINKS and run_end(speech, end + 1) > end + 1:
        return None  # so is "a hundred over thirty to sixty minutes"
    unit = unit_at(speech, end)
    if unit and not unit.text.startswith(("millimet", "mm")):
        return None
    return Written(f"{numeral(systolic)}/{numeral(diastolic)}", end)


def _count_and_strength(phrase: NumberPhrase) -> str | None:
    """As in "two 200 mg tablets", where the words cannot be a single number."""
    run = phrase.runs[0]
    length = 4 if run[1:4] in HALVES else 1
    count, strength = " ".join(run[:length]), exact(run[length:])
    if run[0] not in ONES or not strength or amount(run) or run[length] == "point":
        return None
    if not phrase.unit or phrase.unit in CLOCK_UNITS.values():
        return None
    # "One five milligrams" may be 15, spelt out for clarity; "two three hundred" may be a range.
    return f"{count} {numeral(strength)}" if phrase.is_strength else None


def _reads_better_in_words(phrase: NumberPhrase) -> bool:
    """Whether the number acts as a pronoun: "which one", "one of them", "the two of you"."""
    run, previous = phrase.runs[0], "" if phrase.speech.follows_comma else phrase.speech.previous
    if phrase.unit or len(run) > 1 or run[0] not in ONES:
        return False
    if run != ("one",):
        return not phrase.links and previous in POINTERS - {"every"} and phrase.following not in COUNTED
    if previous in POINTERS:
        return not (previous == "every" and phrase.links)
    return not (phrase.links or _is_one_counted(phrase) or _is_one_listed(phrase))


def _is_one_listed(phrase: NumberPhrase) -> bool:
    """As in "three, two, one"."""
    return phrase.speech.previous.isdigit() and phrase.speech.fluent_word(1) == ""


def _is_one_counted(phrase: NumberPhrase) -> bool:
    speech, following = phrase.speech, phrase.following
    if following in ("day", "night", "second"):  # "one day you will", "one second"
        return speech.previous in BEFORE_PERIOD
    if following in DOSE_FORMS | DURATIONS or speech.says(1, "out of ten"):
        return True
    return speech.previous in LABELS and following != "of"
