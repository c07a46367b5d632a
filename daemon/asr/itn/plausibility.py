"""Marks as doubtful an implausible dose, and a drug with two opposite orders. No text is changed."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import permutations

from daemon.asr.itn.ambiguity import TAKING
from daemon.asr.itn.drugs import FORMULATIONS, is_drug, medicine_before, medicine_ending
from daemon.asr.itn.rule_context import Speech, Written
from daemon.protocol.events import Stake
from daemon.text.doses import AMOUNTS
from daemon.text.numbers import values_in
from daemon.text.units import COUNTED
from daemon.text.word_lists import word_set
from models.medicines import Medicine

ENDING_AMOUNT = re.compile(rf"{AMOUNTS}(?: (?P<unit>(?:international )?[a-zA-Z]+))?$")
DOSE_BEFORE_DRUG = re.compile(
    rf"(?P<verb>\b(?:{'|'.join(TAKING)}) )?{AMOUNTS} (?P<unit>(?:international )?[a-z]+)"
    r"(?P<of>(?: tablets?| capsules?| doses?)? of(?: the| your)?)?$"
)
# Only these may stand between a drug and its dose. After any other word, the dose may be another drug's.
TIES = FORMULATIONS | word_set(
    "is was to at from dose dosage up down back goes going go will be now stays increased reduced only just"
)
# These may stand there too, unless another drug follows the dose. They say when or how it is taken.
SCHEDULE = word_set(
    "in the a an every each per once twice times daily nightly weekly day week night morning evening bedtime "
    "noon tonight today tomorrow hours with before after food meals breakfast lunch dinner by mouth "
    "as needed am pm o'clock"
).union(map(str, range(1, 13)))
STOPPING, KEEPING = word_set("stop hold skip"), word_set("continue keep take restart")
MOST_COUNTED = Decimal(12)  # a number with no unit may count tablets, up to this


def with_dose_checked(speech: Speech, written: Written) -> Written:
    """Marks an implausible dose. If its drug comes later, the dose is already shown, so marks the drug."""
    if _is_implausible_dose(speech, written):
        return replace(written, doubt=Stake.NUMBER)
    if _is_drug_of_implausible_dose(speech, written) or _may_claim_last_drug(speech):
        return replace(written, doubt=Stake.DRUG)
    return written


def is_implausible(speech: Speech, written: Written) -> bool:
    return _is_implausible_dose(speech, written) or _is_drug_of_implausible_dose(speech, written)


def _may_claim_last_drug(speech: Speech) -> bool:
    """As in "stop aspirin, Plavix, continue", where the last drug of a list may have the other order."""
    for verbs, opposites in permutations((STOPPING, KEEPING)):
        if speech.word(0) in verbs and speech.follows_comma and not opposites.isdisjoint(speech.sentence):
            return is_drug(speech.back(1)) and is_drug(speech.back(2)) and not speech.fluent_word(1)
    return False


def _is_implausible_dose(speech: Speech, written: Written) -> bool:
    dose = ENDING_AMOUNT.search(written.text)
    if dose is None or written.text[0].isupper():
        return False
    medicine = medicine_before(speech, TIES if dose["unit"] else FORMULATIONS)
    is_distant, following = medicine is None, written.length
    if is_distant and dose["unit"]:
        medicine = medicine_before(speech, TIES | SCHEDULE)
    if medicine is None:
        return False
    if not dose["unit"]:
        greatest = max(medicine.greatest or Decimal("inf"), MOST_COUNTED)
        is_large = max(values_in(dose["amounts"])) > greatest and not medicine.is_combination
        return is_large and medicine.unit != "%" and speech.word(following) not in COUNTED
    if _is_plausible(dose, medicine) or speech.word(following) == "per":  # "per kilogram"
        return False
    if is_distant and is_drug(speech.fluent_word(following)):
        return False
    return not (speech.word(following) == "of" and _is_drug_at(speech, following + 1))


def _is_drug_at(speech: Speech, at: int) -> bool:
    return is_drug(speech.word(at + (speech.word(at) in ("the", "your"))))


def _is_drug_of_implausible_dose(speech: Speech, written: Written) -> bool:
    words = [*speech.sentence, *written.text.lower().split()]
    if (found := medicine_ending(words)) is None:
        return False
    medicine, start = found
    dose = DOSE_BEFORE_DRUG.search(" ".join(words[:start]))
    if dose is None or not (dose["of"] or (dose["verb"] and not speech.follows_comma)):
        return False
    return not _is_plausible(dose, medicine)


def _is_plausible(dose: re.Match[str], medicine: Medicine) -> bool:
    return all(medicine.is_plausible(amount, dose["unit"]) for amount in values_in(dose["amounts"]))
