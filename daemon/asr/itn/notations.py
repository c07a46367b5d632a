"""Numbers with a notation of their own: stage 3b, the 200s, a titre of 1:160, 20/40, a date of birth."""

from daemon.asr.itn.measures import unit_at
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import run_end
from daemon.text.numbers import COUNTING, DECADES, ONES, Run, amount, cardinal, numeral, year_value
from daemon.text.units import COUNTED
from daemon.text.word_lists import word_set

GRADINGS = word_set("stage grade type class phase")
AFTER_GRADE = word_set("kidney ckd chronic disease cancer lung breast colon melanoma and or which")
BEFORE_BAND = word_set("the low mid high upper lower")
TITRES = word_set("ana titer titre titers titres dilution rpr")
SIGHT_CUES = word_set("vision eyesight sight acuity eye")
BIRTH_CUES = word_set("birthday birth birthdate born dob")
MINUS = ("negative", "minus")
SIGNED_SCORES = word_set("t-score z-score")
BEFORE_SIGN = SIGNED_SCORES | word_set("is was it's of at to from now about around below above under than")


def awaits_signed_score(speech: Speech) -> bool:
    return speech.word(0) in MINUS and not SIGNED_SCORES.isdisjoint(speech.sentence)


def negative(speech: Speech) -> Written | None:
    """As in "your Z-score is -1.5", but not "the test was negative two weeks ago"."""
    if speech.word(0) not in MINUS or speech.previous not in BEFORE_SIGN:
        return None
    end = run_end(speech, 1)
    run = speech.span(1, end)
    value = amount(run)
    if not value or speech.word(end) in COUNTED or unit_at(speech, end):
        return None
    is_signed = awaits_signed_score(speech) or ("point" in run and not speech.pauses_before(1))
    return Written(f"-{numeral(value)}", end) if is_signed else None


def notation(speech: Speech) -> Written | None:
    if speech.word(0) not in COUNTING:
        return None
    return _grade(speech) or _band(speech) or _titre(speech) or _eyesight(speech) or _date_of_birth(speech)


def _grade(speech: Speech) -> Written | None:
    if speech.previous not in GRADINGS or speech.word(0) not in ONES:
        return None
    letter = speech.fluent_word(1)
    if letter not in ("a", "b", "c"):
        return None
    following = speech.fluent_word(2)
    is_grade = (not following or following in AFTER_GRADE) if letter == "a" else len(following) != 1
    return Written(f"{ONES[speech.word(0)]}{letter}", 2) if is_grade else None


def _band(speech: Speech) -> Written | None:
    """As in "the two hundreds" and "the one forties"."""
    if speech.previous not in BEFORE_BAND or speech.word(0) not in ONES:
        return None
    tens = 0 if speech.word(1) == "hundreds" else DECADES.get(speech.word(1))
    return None if tens is None else Written(f"{100 * ONES[speech.word(0)] + tens}s", 2)


def _titre(speech: Speech) -> Written | None:
    if not speech.has_mentioned(TITRES, 5) or not speech.says(0, "one to"):
        return None
    end = run_end(speech, 2)
    value = amount(speech.span(2, end))
    if not value or value < 8 or speech.word(end) in COUNTED or unit_at(speech, end):
        return None
    return Written(f"1:{numeral(value)}", end)


def _eyesight(speech: Speech) -> Written | None:
    """As in "your vision is twenty forty"."""
    if speech.word(0) != "twenty":
        return None
    start = 1 + (speech.word(1) == "over")
    end = run_end(speech, start)
    value = cardinal(speech.span(start, end))
    if not value or value < 10 or value % 5 or speech.word(end) in COUNTED or unit_at(speech, end):
        return None
    is_cued = speech.has_mentioned(SIGHT_CUES, 6) or speech.word(end) in SIGHT_CUES
    return Written(f"20/{value}", end) if is_cued else None


def _date_of_birth(speech: Speech) -> Written | None:
    """In the order said, if the words part into a day, a month and a year in only one way."""
    if not speech.has_mentioned(BIRTH_CUES, 4):
        return None
    run = speech.span(0, run_end(speech, 0, through_pauses=True))
    dates = set()
    for second in range(1, len(run)):
        for third in range(second + 1, len(run)):
            low, high = sorted(parts := [cardinal(run[:second]) or 0, cardinal(run[second:third]) or 0])
            if 0 < low <= 12 and high <= 31 and (year := _year(run[third:])):
                dates.add(f"{parts[0]}/{parts[1]}/{year}")
    return Written(dates.pop(), len(run)) if len(dates) == 1 else None


def _year(run: Run) -> int | None:
    year = year_value(run)
    return year if 10 <= year < 100 or 1900 < year < 2100 else None
