"""Marks as doubtful a dose that is said again with no word of correction: "fifty units, fifteen units"."""

import re
from dataclasses import replace
from decimal import Decimal

from daemon.asr.itn.ambiguity import COUNTS, TAKING
from daemon.asr.itn.drugs import follows_drug, is_drug
from daemon.asr.itn.initialisms import CONCENTRATIONS
from daemon.asr.itn.measures import VERBS, unit_at, with_unit
from daemon.asr.itn.number_phrases import NumberPhrase, read_phrase
from daemon.asr.itn.plausibility import MOST_COUNTED, TIES
from daemon.asr.itn.rule_context import Speech, Written
from daemon.protocol.events import COMMA, MARKS, Stake
from daemon.text.numbers import COUNTING, NUMERAL, amount, values_in
from daemon.text.units import COUNTED, DOSE_FORMS, DOSE_UNITS
from daemon.text.word_lists import word_set

LAST_AMOUNT = re.compile(rf"(?:^| )(?P<figures>{NUMERAL.pattern})(?: (?P<measure>[a-zA-Z]+))?$")
BEFORE_DOSE = TAKING | word_set("dose dosage increase reduce lower raise")
IN_LIST = word_set("then and or")


def with_restatement_checked(speech: Speech, written: Written) -> Written:
    if written.doubt or written.replaces:
        return written
    old = LAST_AMOUNT.search(" ".join(text for text in speech.shown if text not in MARKS))
    if old is None or (old["measure"] and not _family(old["measure"])):
        return written
    figures, measure = old["figures"], old["measure"] or ""
    if unit := unit_at(speech, 0):
        rival = with_unit(figures, unit.text)
        is_other = measure.lower() in DOSE_UNITS and unit.text in DOSE_UNITS and rival != old[0].strip()
        return replace(written, doubt=Stake.NUMBER, rivals=(rival,)) if is_other else written
    new = None if "/" in written.text else read_phrase(speech)
    before = speech.before
    lead = Speech(before[: len(before) - before[::-1].index(figures) - 1], (), True)
    if new is None or not _restates(lead, values_in(figures).pop(), measure, new):
        return written
    return replace(written, doubt=Stake.NUMBER, rivals=(with_unit(figures, measure or new.unit),))


def _restates(lead: Speech, old: Decimal, measure: str, new: NumberPhrase) -> bool:
    """`lead` is what was shown before the old amount."""
    value = amount(new.runs[0])
    if not value or (value == old and with_unit("", measure) in ("", with_unit("", new.measure))):
        return False
    if not _is_same_kind(lead, old, measure, new):
        return False
    if new.unit and new.following in {*DOSE_FORMS, "each", "per"}:  # a dose, then a strength
        return False
    return new.following not in VERBS and not _is_list(lead, old, measure, new)


def _is_same_kind(lead: Speech, old: Decimal, measure: str, new: NumberPhrase) -> bool:
    family = _family(new.measure)
    if measure and family:
        return family == _family(measure)
    if not _expects_dose(lead):
        return False
    if not family:  # a small number counts tablets, and one that leads on may be a reading
        is_large = (amount(new.runs[0]) or 0) > MOST_COUNTED
        if not is_large or new.links or new.unit:
            return False
        return not new.speech.fluent_word(new.length) and new.speech.word(new.length) not in COUNTING | TAKING
    if not new.unit:
        return old <= len(COUNTS) and lead.previous in TAKING
    if follows_drug(lead):  # a strength, then a dose: "Lantus 100, 20 units", "amoxicillin 400, 5 mL"
        return family == "mass" or (family == "unit" and old not in CONCENTRATIONS.values())
    return family != "mass" or old > len(COUNTS) or lead.previous not in TAKING  # "take 2, 500 mg"


def _expects_dose(lead: Speech) -> bool:
    """As after "take", "metoprolol" or "the dose goes up to", and unlike a time or a threshold."""
    if lead.previous == "at":
        return False
    last = next((word for word in reversed(lead.sentence) if word in BEFORE_DOSE or word not in TIES), "")
    return last in BEFORE_DOSE or is_drug(last)


def _is_list(lead: Speech, old: Decimal, measure: str, new: NumberPhrase) -> bool:
    """As in a taper: three amounts of one kind that go the same way."""
    value = amount(new.runs[0]) or Decimal(0)
    earlier = LAST_AMOUNT.search(" ".join(lead.sentence))
    if earlier and _family(earlier["measure"] or "") == _family(measure):
        return _is_between(values_in(earlier["figures"]).pop(), old, value)
    at = new.length + (new.following in DOSE_FORMS)
    while new.speech.word(at) in IN_LIST:
        at += 1
    third = read_phrase(new.speech.after(at, COMMA))
    if third is None or (third.measure in COUNTED and _family(third.measure) != _family(new.measure)):
        return False
    return _is_between(old, value, amount(third.runs[0]) or value)


def _is_between(first: Decimal, middle: Decimal, last: Decimal) -> bool:
    return min(first, last) < middle < max(first, last)


def _family(measure: str) -> str:
    """A dose's dimension, such as mass or volume, or "". Two of one family cannot be strength and amount."""
    word = measure.lower().rpartition(" ")[2]
    if word not in DOSE_UNITS and word not in DOSE_FORMS:
        return ""
    word = word.removesuffix("s")
    if word in ("mg", "mcg") or word.endswith("gram"):
        return "mass"
    return "volume" if word in ("ml", "cc") or word.startswith("millilit") else word
