"""Names that end in a number, such as D3, and how that number is told from a dose or a count."""

from daemon.asr.itn.measures import unit_at
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import is_number_word, run_end
from daemon.text.numbers import COUNTING, SCALES, amount
from daemon.text.units import COUNTED, DURATIONS
from daemon.text.word_lists import word_set

FREQUENCIES = word_set("per every daily hourly")


def number_ends_name(speech: Speech, start: int, end: int) -> bool:
    """Whether the number from `start` to `end` is a name's, unlike that of "vitamin d three times a week"."""
    following = speech.word(end)
    if following in (*SCALES, "point") and not (following == "point" and speech.pauses_before(end)):
        return False
    if is_number_word(following):
        whole = speech.span(start, run_end(speech, start))
        return speech.pauses_before(end) or (
            amount(whole) is None and amount(whole[end - start :]) is not None
        )
    if following in COUNTED or unit_at(speech, end):
        return False
    if speech.pauses_before(end):
        return True
    if following in ("a", "to", "or"):
        return speech.word(end + 1) not in (DURATIONS if following == "a" else COUNTING)
    return following not in FREQUENCIES


def term(speech: Speech) -> Written | None:
    """The longest term of several words in the glossary. One word gets its capitals as it is shown."""
    found = None
    for text, length in speech.glossary.matches(speech.word):
        start = length
        while start and speech.word(start - 1) in COUNTING:
            start -= 1
        if length > 1 and (
            start == length or speech.word(length) in FREQUENCIES or number_ends_name(speech, start, length)
        ):
            found = Written(text, length)
    return found
