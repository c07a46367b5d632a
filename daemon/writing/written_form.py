"""Spoken words in written form, a piece at a time: "twenty five milligrams" becomes "25 mg"."""

from collections.abc import Sequence

from daemon.writing.dates import date
from daemon.writing.initialisms import capital_letter, initialism
from daemon.writing.joins import join
from daemon.writing.lookahead import NotYetSpokenError, Speech, Written
from daemon.writing.measures import lone_unit
from daemon.writing.quantities import quantity
from daemon.writing.runs import continues_number, is_number_word

__all__ = ["Written", "continues_number", "is_number_word", "next_written"]

RULES = (initialism, capital_letter, date, quantity, join, lone_unit)  # the first that applies wins


def next_written(shown: Sequence[str], words: Sequence[str], *, is_last: bool) -> Written | None:
    """The text for the first of `words`, or None while a word still to come could change it.

    `shown` is the last few texts on screen, oldest first, with "." and "?" as items of their own.
    `is_last` says that no word follows, and then there is always a result.
    """
    speech = Speech(shown, words, is_last=is_last)
    try:
        return next(filter(None, (rule(speech) for rule in RULES)), speech.unchanged(1))
    except NotYetSpokenError:
        return None
