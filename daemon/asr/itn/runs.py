"""Where a run of number words starts and ends. A run is shown whole, whether or not it is one number."""

from collections.abc import Sequence
from itertools import takewhile

from daemon.asr.itn.rule_context import Speech
from daemon.protocol.events import SENTENCE_ENDS
from daemon.text.numbers import (
    BELOW_HUNDRED,
    COUNTING,
    DECADES,
    DIGITS,
    NUMBER_PARTS,
    OH,
    ONES,
    ORDINALS,
    SCALES,
    TENS,
    Run,
    ends_in_numeral,
)
from daemon.text.units import CLOCK_UNITS
from daemon.text.word_lists import word_set

FRACTIONS = word_set("half halves quarter quarters third thirds fourth fourths fifths eighths tenths")
ROUND_FIGURES = word_set("tens teens hundreds thousands hundredth hundredths thousandth").union(DECADES)
# A numeral before one of these would be part of a number: "2 thirds", "20 first", "1 forties".
ENDINGS = frozenset({*FRACTIONS, *ORDINALS, *ROUND_FIGURES})
MAKES_POINT_A_NOUN = word_set(
    "this that some any which what no certain good main whole starting tender trigger pressure"
)
# Before a pause, these are idioms as often as the start of a decimal.
POINT_AS_NOUN = (("at", "one", "point"), *((word, "point") for word in ("a", "the", "my", "your")))
BEFORE_WHOLE_NUMBER = word_set("day week over above under below")
MAY_OPEN_PHRASE = word_set("first second half")


def is_number_word(word: str) -> bool:
    """Whether it can be a part of a number, as "point" and "half" can, and "twice" cannot."""
    return word in COUNTING or word in NUMBER_PARTS


def is_inside_number(word: str) -> bool:
    return is_number_word(word) or word in ("a", "and", *OH)


def run_end(speech: Speech, start: int, *, through_pauses: bool = False) -> int:
    """The index after the run that begins at `start`; `start` itself if none does."""
    if not _starts_run(speech, start):
        return start
    end = start + 1
    while (step := _step(speech, end)) and (through_pauses or not _parts_at(speech, start, end)):
        end += step
    is_ending = speech.word(end) in ENDINGS
    return end + (is_ending and not (speech.pauses_before(end) and speech.word(end) in MAY_OPEN_PHRASE))


def _parts_at(speech: Speech, start: int, at: int) -> bool:
    """Whether a pause ends the run. It does, unless one side of it cannot stand alone."""
    if not speech.pauses_before(at):
        return False
    head, word = speech.span(start, at), speech.word(at)
    if head[-1] == "point":
        return (speech.previous, *head) in POINT_AS_NOUN and start == 0 and word not in ("zero", *OH)
    if word == "point":  # "day two, point five milligrams"
        return "point" in head or speech.previous in BEFORE_WHOLE_NUMBER or not _starts_run(speech, at)
    if word in OH:
        return speech.word(at + 1) not in {*DIGITS, "point"}
    if word in SCALES or word == "and" or head[-1] in ("a", *OH) or ("point" in head and head[-1] == "zero"):
        return False
    return not _are_minutes(speech, at)


def _are_minutes(speech: Speech, at: int) -> bool:
    """As in "nine, thirty p m"."""
    if speech.word(at - 1) in TENS or speech.word(at) not in {*TENS, "fifteen"}:
        return False
    end = at + 1 + (speech.word(at + 1) in ONES)
    return any(speech.says(end, spoken) for spoken in CLOCK_UNITS)


def _starts_run(speech: Speech, start: int) -> bool:
    word = speech.word(start)
    if word == "a":
        return speech.word(start + 1) in SCALES
    if word == "point":
        is_noun = start == 0 and speech.previous in MAKES_POINT_A_NOUN and not speech.follows_comma
        return not is_noun and speech.word(start + 1) in {*COUNTING, *OH}
    if word in OH:
        return speech.word(start + 1) == "point" and speech.word(start + 2) in DIGITS
    return word in COUNTING


def _step(speech: Speech, at: int) -> int:
    """How many words from `at` carry the run on."""
    word = speech.word(at)
    if word != "and":
        return int(word in {*COUNTING, *OH, "point"} and not speech.says(at, "o clock"))
    following = speech.word(at + 1)
    if following in FRACTIONS or (speech.word(at - 1) in SCALES and following in BELOW_HUNDRED):
        return 2
    return 3 if following in {"a", *ONES} and speech.word(at + 2) in FRACTIONS else 0


def follows_number(speech: Speech) -> bool:
    """Whether a numeral here could be read as one with the words on screen, as in "point 5" or "2. 5"."""
    last, earlier = speech.back(1), speech.back(2)
    if last == "and":
        return earlier in SCALES or earlier.endswith("00")
    if last in ("dot", "decimal"):
        return ends_in_numeral(earlier) or earlier in COUNTING
    neighbour = earlier if last in SENTENCE_ENDS else last
    if speech.word(0) == "point" and ends_in_numeral(neighbour) and speech.back(2) not in BEFORE_WHOLE_NUMBER:
        return not neighbour[0].isalpha() and "." not in neighbour
    if last == "." and ends_in_numeral(earlier):
        return True
    is_fluent = not speech.follows_comma and not speech.pauses_before(0)
    return neighbour in ("point", *OH) or (last in COUNTING and is_fluent)


def last_run(spoken: Sequence[str]) -> Run:
    """The number words that `spoken` ends with."""
    run = tuple(takewhile(is_inside_number, reversed(spoken)))[::-1]
    for start, word in enumerate(run):
        if word in COUNTING or word == "point":
            return ("a", *run[start:]) if word in SCALES else run[start:]
    return ()
