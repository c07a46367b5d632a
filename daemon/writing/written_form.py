"""Spoken words in written form, a piece at a time: "twenty five milligrams" becomes "25 mg"."""

from daemon.writing.addresses import address
from daemon.writing.combinations import combination
from daemon.writing.corrections import cue, with_correction
from daemon.writing.dates import date
from daemon.writing.hesitations import with_hesitations
from daemon.writing.initialisms import capital_letter, concentration, initialism
from daemon.writing.joins import join
from daemon.writing.lookahead import NotYetSpokenError, Speech, Written
from daemon.writing.measures import lone_unit
from daemon.writing.names import term
from daemon.writing.neighbours import with_neighbours
from daemon.writing.notations import negative, notation
from daemon.writing.plausibility import with_dose_checked
from daemon.writing.quantities import quantity
from daemon.writing.restatements import with_restatement_checked
from daemon.writing.spelling import spelt_word
from daemon.writing.telephones import telephone

# The first rule that applies wins.
RULES = (
    *(term, cue, address, spelt_word, lone_unit, concentration, initialism, capital_letter),
    *(date, combination, negative, notation, telephone, quantity, join),
)


def next_written(speech: Speech) -> Written | None:
    """The text for the first words, or None while a word still to come could change it."""
    try:
        written = with_correction(speech, with_neighbours(speech, _one_piece))
        return with_dose_checked(speech, with_restatement_checked(speech, written))
    except NotYetSpokenError:
        return None


def _one_piece(speech: Speech) -> Written:
    return with_hesitations(speech, _by_first_rule)


def _by_first_rule(speech: Speech) -> Written:
    return next(filter(None, (rule(speech) for rule in RULES)), speech.unchanged(1))
