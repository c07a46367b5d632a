"""Applies the rules in order, to the best words and their rivals: "five milligrams" becomes "5 mg"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.itn.addresses import address
from daemon.asr.itn.combinations import combination
from daemon.asr.itn.corrections import cue, with_correction
from daemon.asr.itn.dates import date
from daemon.asr.itn.hesitations import with_hesitations
from daemon.asr.itn.initialisms import capital_letter, concentration, initialism
from daemon.asr.itn.joins import join
from daemon.asr.itn.marks import are_neighbours
from daemon.asr.itn.measures import lone_unit
from daemon.asr.itn.names import term
from daemon.asr.itn.neighbours import with_neighbours
from daemon.asr.itn.notations import negative, notation
from daemon.asr.itn.plausibility import with_dose_checked
from daemon.asr.itn.quantities import quantity
from daemon.asr.itn.restatements import with_restatement_checked
from daemon.asr.itn.rule_context import Break, NotYetSpokenError, Speech, Written
from daemon.asr.itn.spelling import spelt_word
from daemon.asr.itn.telephones import telephone
from daemon.text.numbers import values_in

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


def rival_texts(speech: Speech, confidences: Sequence[WordConfidence]) -> Iterator[list[str]]:
    """The written forms of the first words' rivals, likeliest first. `confidences` has one for each word.

    A rival of "fourteen" makes "40 mg" a rival of "14 mg".
    """
    words, breaks = speech.words[: len(confidences)], speech.breaks[: len(confidences)]
    changes = [(chance, n, phrase) for n, each in enumerate(confidences) for phrase, chance in each.rivals]
    for _, n, phrase in sorted(changes, key=lambda change: -change[0]):
        new = phrase.split()
        new_breaks = [breaks[n], *(Break() for _ in new)][: len(new)]
        rest = replace(
            speech,
            words=[*words[:n], *new, *words[n + 1 :]],
            breaks=[*breaks[:n], *new_breaks, *breaks[n + 1 :]],
            is_last=True,
            coming=(),
        )
        if texts := all_written(rest):
            yield texts


def all_written(speech: Speech) -> list[str]:
    texts: list[str] = []
    while speech.words and (written := next_written(speech)):
        if texts and are_neighbours(texts[-1], written.text):
            texts[-1] += ","
        texts.append(written.text)
        speech = speech.after(written.length, written.text)
    return texts


def differ_tenfold(text: str, rival: str) -> bool:
    """Whether a number that only one of them has is 10, 100 or 1,000 times a number of the other's."""
    ours, theirs = values_in(text), values_in(rival)
    return any(
        max(a, b) == min(a, b) * factor
        for a in ours - theirs
        for b in theirs - ours
        for factor in (10, 100, 1000)
    )
