"""Numbers that stand side by side, and might be one: "over one eighty, two units".

Where the context does not settle it, the parts are shown as one doubtful text, whose rival is the whole.
"""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from daemon.asr.itn.ambiguity import LABELS, TAKING, is_dose_counted, may_end_with_count, may_end_with_dose
from daemon.asr.itn.dates import MONTHS, year
from daemon.asr.itn.drugs import follows_drug, is_drug, is_listed_strength
from daemon.asr.itn.measures import VERBS
from daemon.asr.itn.number_phrases import NumberPhrase, read_phrase
from daemon.asr.itn.quantities import POINTERS
from daemon.asr.itn.rule_context import Break, Speech, Written
from daemon.asr.itn.runs import MAKES_POINT_A_NOUN, last_run
from daemon.asr.itn.times import READING_CUES, THRESHOLDS, is_time
from daemon.protocol.events import COMMA, Stake
from daemon.text.numbers import ONES, SCALES, Run, amount, digits, ends_in_numeral, numeral
from daemon.text.units import DOSE_FORMS, DOSE_UNITS
from daemon.text.word_lists import word_set
from models.punctuation.context import PAUSE_S

Rule = Callable[[Speech], Written]

TREATMENTS = DOSE_UNITS | DOSE_FORMS | word_set("ounce ounces cup cups glucose extra more")
# What is compared with a threshold is a reading after these, but a dose in "do not go over twenty".
BEFORE_THRESHOLD = READING_CUES | word_set(
    "is are it's you're that's goes gets drops falls runs stays reads rises carbs anything if for and or but"
)
LEAST_READING = 50  # below it, "if it is over twenty five milligrams" is likelier
NOT_BEFORE_LABEL = word_set("a per each every next this that the first second third last other same one in")
COMPARISONS = word_set("below above lower higher better worse less more under over down up")
SCORES = word_set("score scores scored")
SUBJECTS = word_set("i you we he she it your you're you've it's")
BEFORE_LAST_WORD = word_set("on at is was were take taking took")
OPENS_CLAUSE = word_set("if when whether because since although think know say said that")
SENTENCE_PAUSE_S = 0.8
MOST_TIMES = 8  # a day, for a medicine


def with_neighbours(speech: Speech, write: Rule) -> Written:
    """The first text by `write`, unless it joins what may be two numbers or splits what may be one."""
    first = write(speech)
    at = None if ends_in_numeral(first.text) or "/" in first.text else _hidden_break(speech)
    if at is not None:
        speech = speech.with_break(at, Break(PAUSE_S))
        first = write(speech)
    head = last_run(speech.span(0, first.length))
    is_name = ends_in_numeral(first.text) and first.text.split()[-1][0].isalpha()  # such as D3
    is_noun = first.text == "point" and speech.previous in MAKES_POINT_A_NOUN
    if not head or is_name or is_noun or not speech.pauses_before(first.length):
        return first
    rest = speech.after(first.length, first.text, COMMA)
    tail = read_phrase(rest)
    if tail is None:
        return first
    is_count = first.length == 1 and head[0] in ONES and tail.is_strength and not is_label(speech)
    is_settled = _is_surely_counted if at == first.length else _are_two
    is_doubtful = _may_be_one(head, tail, speech) and not is_settled(speech, head, tail)
    if not is_doubtful and not is_count:
        return first
    second = with_neighbours(rest, write)
    length = first.length + second.length
    text = f"{head[0]} {second.text}" if is_count else f"{first.text}, {second.text}"
    if not is_doubtful:
        return replace(second, text=text, length=length)
    return Written(text, length, Stake.NUMBER, (_as_one(speech, length, write),))


def _hidden_break(speech: Speech) -> int | None:
    """Where a fluent run may well part, as in "lasix forty two tablets"."""
    phrase = read_phrase(speech)
    if phrase is None:
        return None
    run, start = phrase.runs[-1], sum(len(each) + 1 for each in phrase.runs[:-1])
    places = [n for n in range(1, len(run)) if amount(run[:n]) and amount(run[n:]) and run[n] != "point"]
    if not places:
        return None
    if phrase.unit in DOSE_UNITS and not phrase.links and is_label(speech) and amount(run):
        return places[0]
    is_counted = may_end_with_count(run, phrase) and is_dose_counted(phrase)
    is_scale = may_end_with_dose(run, phrase) or (
        _is_treated_reading(speech, run, phrase) and phrase.measure in ("units", "ounces", *DOSE_FORMS)
    )
    return start + places[-1] if is_counted or is_scale else None


def _may_be_one(head: Run, tail: NumberPhrase, speech: Speech) -> bool:
    run = tail.runs[0]
    if digits(run) == str(amount(head)) and len(run) > 1:  # "sixty, six zero"
        return False
    ends = [n for n in range(1, len(run) + 1) if SCALES.keys().isdisjoint(run[n : n + 1])]
    if any(amount(head + run[:end]) for end in ends):
        return True
    if is_time(head + run, speech) or (not tail.unit and year(head + run, speech)):
        return True
    return len(digits(head + run) or "") == 2 and tail.unit in DOSE_UNITS and not tail.is_strength


def _as_one(speech: Speech, length: int, write: Rule) -> str:
    """The text for `length` words, if they hold no break."""
    fluent = replace(speech, breaks=())
    whole, phrase = write(fluent), read_phrase(fluent)
    if phrase and not any(map(str.isdigit, whole.text)):
        values = [amount(run) or Decimal(digits(run) or 0) for run in phrase.runs]
        whole = phrase.in_figures([numeral(value) for value in values]) if all(values) else whole
    return whole.text if whole.length == length else speech.unchanged(length).text


def _are_two(speech: Speech, head: Run, tail: NumberPhrase) -> bool:
    """Whether the context settles that a pause parts two numbers."""
    return (
        _is_treated_reading(speech, head, tail)
        or (tail.measure in TREATMENTS and (is_label(speech) or is_time(head + tail.runs[0], speech)))
        or _is_insulin_rule(speech, head, tail)
        or _is_dose_and_count(speech, head, tail)
        or _is_score_and_difference(speech, tail)
        or _starts_sentence(speech, tail)
        or _goes_on_with_list(speech)
        or (head == ("one",) and speech.previous in POINTERS and not speech.follows_comma)
    )


def _is_treated_reading(speech: Speech, head: Run, tail: NumberPhrase) -> bool:
    """As on a sliding scale: "over one eighty, two units", "one fifty to two hundred, four units"."""
    is_range = speech.word(0) != head[0] or speech.span(0, len(head)) != head
    if not (speech.previous in THRESHOLDS or is_range) or tail.measure not in TREATMENTS:
        return False
    sentence, value = speech.sentence, amount(head) or 0
    if is_range:
        return tail.unit == "units" and value >= 150
    is_compared = len(sentence) == 1 or speech.shown[-2:-1] == [COMMA] or sentence[-2] in BEFORE_THRESHOLD
    is_of_dose = any(word in ("dose", "total") or is_drug(word) for word in sentence[-4:])
    return is_compared and not is_of_dose and (value >= LEAST_READING or speech.has_mentioned(READING_CUES))


def _is_insulin_rule(speech: Speech, head: Run, tail: NumberPhrase) -> bool:
    """As in "if your sugar is one fifty, two units" and "for every fifty, one unit"."""
    is_sugar = speech.back(2) in ("sugar", "sugars", "glucose") and (amount(head) or 0) >= LEAST_READING
    is_condition = is_sugar and speech.previous in ("is", "are", "hits", "reaches")
    return (is_condition and tail.unit in ("unit", "units")) or (speech.previous, tail.unit) == (
        "every",
        "unit",
    )


def is_label(speech: Speech) -> bool:
    """As in "on day twenty" and "from june twenty", but not "twice a day twenty"."""
    if speech.previous not in LABELS or speech.follows_comma or speech.back(2) in NOT_BEFORE_LABEL:
        return False
    is_day_of_month = (amount(speech.span(0, 1)) or 0) <= 31
    return not ends_in_numeral(speech.back(2)) and (speech.previous not in MONTHS or is_day_of_month)


def _is_dose_and_count(speech: Speech, head: Run, tail: NumberPhrase) -> bool:
    """As in "five hundred, four times a day" and "lipitor forty, one tablet"."""
    count = amount(tail.runs[0]) or 0
    if tail.unit or not 0 < count <= MOST_TIMES or is_listed_strength(speech, head + tail.runs[0]):
        return False
    if tail.following in ("times", "hourly"):
        return _is_strength(speech, head) or speech.previous in TAKING
    return tail.following in DOSE_FORMS and count <= 4 and _is_strength(speech, head)


def _is_surely_counted(speech: Speech, head: Run, tail: NumberPhrase) -> bool:
    """With no pause, only nonsense rules one number out: "502 times a day", "21 tablet"."""
    if tail.unit or not _is_strength(speech, head) or not _is_dose_and_count(speech, head, tail):
        return False
    return "point" not in head and (tail.following == "times" or not tail.following.endswith("s"))


def _is_strength(speech: Speech, head: Run) -> bool:
    return follows_drug(speech) or (amount(head) or 0) >= 100


def _is_score_and_difference(speech: Speech, tail: NumberPhrase) -> bool:
    """As in "your score was twenty, six points below normal"."""
    is_points = tail.measure in ("point", "points") and speech.has_mentioned(SCORES)
    return is_points and tail.speech.word(tail.length + 1) in COMPARISONS


def _starts_sentence(speech: Speech, tail: NumberPhrase) -> bool:
    """As in "you were on twenty. Five milligrams is the new dose", where each half has its own verb."""
    pause, sentence = tail.speech.break_before(0), speech.sentence
    if not (pause.is_stop or pause.silence_s >= SENTENCE_PAUSE_S) or speech.previous not in BEFORE_LAST_WORD:
        return False
    is_whole = not SUBJECTS.isdisjoint(sentence) and OPENS_CLAUSE.isdisjoint(sentence)
    has_noun = not tail.unit and tail.following not in VERBS
    return is_whole and tail.speech.word(tail.length + has_noun) in VERBS


def _goes_on_with_list(speech: Speech) -> bool:
    """As in a taper: "forty, thirty, twenty, five milligrams"."""
    return speech.back(1).isdigit() and speech.back(2).isdigit()
