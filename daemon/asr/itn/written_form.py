"""Spoken words in written form, a piece at a time: "twenty five milligrams" becomes "25 mg"."""

from daemon.asr.itn.addresses import address
from daemon.asr.itn.combinations import combination
from daemon.asr.itn.corrections import cue, with_correction
from daemon.asr.itn.dates import date
from daemon.asr.itn.hesitations import with_hesitations
from daemon.asr.itn.initialisms import capital_letter, concentration, initialism
from daemon.asr.itn.joins import join
from daemon.asr.itn.measures import lone_unit
from daemon.asr.itn.names import term
from daemon.asr.itn.neighbours import with_neighbours
from daemon.asr.itn.notations import negative, notation
from daemon.asr.itn.plausibility import with_dose_checked
from daemon.asr.itn.quantities import quantity
from daemon.asr.itn.restatements import with_restatement_checked
from daemon.asr.itn.rule_context import NotYetSpokenError, Speech, Written
from daemon.asr.itn.spelling import spelt_word
from daemon.asr.itn.telephones import telephone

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
