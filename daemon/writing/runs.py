"""Where a run of number words starts and ends. A run is shown whole, whether or not it is one number."""

from collections.abc import Sequence
from itertools import takewhile

from daemon.events import MARKS
from daemon.word_kinds import NUMBERS
from daemon.writing.cardinals import (
    BELOW_HUNDRED,
    DIGITS,
    OH,
    ONES,
    ORDINALS,
    SCALES,
    TENS,
    Run,
    colloquial,
    digits,
    exact,
    pair,
)
from daemon.writing.lookahead import Speech, word_set

COUNTING = frozenset({*BELOW_HUNDRED, *SCALES, "zero", "nought", "billion"})
FRACTIONS = word_set("half halves quarter quarters third thirds fourth fourths fifths eighths tenths")
ROUND_FIGURES = word_set(
    "tens teens twenties thirties forties fifties sixties seventies eighties nineties hundreds thousands "
    "hundredth hundredths thousandth"
)
# A numeral before one of these would be part of a number: "2 thirds", "20 first", "1 forties".
ENDINGS = frozenset({*FRACTIONS, *ORDINALS, *ROUND_FIGURES})
MAKES_POINT_A_NOUN = word_set(
    "this that some any which what no certain good main whole starting tender trigger pressure"
)
SHORTEST_PHONE_NUMBER = 7


def is_number_word(word: str) -> bool:
    """Whether it can be a part of a number, as "point" and "half" can, and "twice" cannot."""
    return word in COUNTING or (word in NUMBERS and word not in ("once", "twice"))


def run_end(speech: Speech, start: int) -> int:
    """The index after the run that begins at `start`; `start` itself if none does."""
    if not _starts_run(speech, start):
        return start
    end = start + 1
    while step := _step(speech, end):
        end += step
    return end + 1 if speech.word(end) in ENDINGS else end


def _starts_run(speech: Speech, start: int) -> bool:
    word = speech.word(start)
    if word == "a":
        return speech.word(start + 1) in SCALES
    if word == "point":
        is_noun = start == 0 and speech.previous in MAKES_POINT_A_NOUN
        return not is_noun and speech.word(start + 1) in {*COUNTING, *OH}
    if word in OH:
        rest = range(start + 1, start + SHORTEST_PHONE_NUMBER)
        if speech.word(start + 1) == "point":
            return speech.word(start + 2) in DIGITS
        return all(speech.word(index) in DIGITS for index in rest)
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
    """Whether a numeral here could be read as one with what is on screen, as in "20 5" or "point 5"."""
    last, earlier = speech.back(1), speech.back(2)
    if last == "and":
        return earlier in SCALES or earlier.endswith("00")
    neighbour = earlier if last in (*MARKS, "dot", "decimal") else last
    return neighbour[-1:].isdigit() or neighbour in COUNTING or neighbour == "point" or last in OH


def continues_number(spoken: Sequence[str], word: str) -> bool:
    """Whether `word` would have carried on the number that `spoken` ends with."""
    run = _last_run(spoken)
    if not run:
        return False
    last = run[-1]
    if word == "and":
        return last in SCALES
    if word in SCALES or word == "point":
        return last in COUNTING or (last == "a" and word in SCALES)
    if last in TENS and (word in ONES or ORDINALS.get(word, 10) < 10):
        return True
    if word in OH and last in BELOW_HUNDRED:
        return _is_one_number((*run, word, "five"))
    return _is_one_number((*run, word))


def _last_run(spoken: Sequence[str]) -> Run:
    def is_inside(word: str) -> bool:
        return is_number_word(word) or word in ("a", "and", *OH)

    run = tuple(takewhile(is_inside, reversed(spoken)))[::-1]
    for start, word in enumerate(run):
        if word in COUNTING or word == "point":
            return ("a", *run[start:]) if word in SCALES else run[start:]
    return run[-1:] if run[-1:] == ("a",) else ()


def _is_one_number(run: Run) -> bool:
    is_digit_string = len(digits(run) or "") >= 3
    return is_digit_string or any(read(run) is not None for read in (exact, colloquial, pair))
