"""Finds the drug that the shown words name, and its listed strengths."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from daemon.asr.itn.rule_context import Speech
from daemon.text.numbers import BELOW_HUNDRED, Run, amount
from daemon.text.word_lists import word_set
from models.language.classes import WordClass, shipped_terms
from models.medicines import Medicine, medicines

# Model-labelled: the salts and release forms that stand between a drug's name and its dose.
FORMULATIONS = word_set(
    "er xr xl sr cr dr la cd ir ds odt hfa hct hctz extended delayed immediate release succinate tartrate "
    "hydrochloride hcl mix"
)
LONGEST_NAME = 4  # shown words


def _key(words: Sequence[str]) -> str:
    """A key that is the same for a name as spoken and as shown: "vitamin b twelve", "vitamin b12"."""
    return re.sub(r"\W", "", "".join(str(BELOW_HUNDRED.get(word, word)) for word in words))


@cache
def _medicines_by_key() -> Mapping[str, Medicine]:
    return {_key(name.split()): medicine for name, medicine in medicines().items()}


def is_drug(word: str) -> bool:
    term = shipped_terms().get(word)
    return word in medicines() or (term is not None and term.word_class is WordClass.MEDICINE)


def is_brand(drug: str) -> bool:
    return drug in shipped_terms() and shipped_terms()[drug].written.istitle()


def follows_drug(speech: Speech) -> bool:
    return is_drug(next((word for word in reversed(speech.before) if word not in FORMULATIONS), ""))


def medicine_ending(words: Sequence[str]) -> tuple[Medicine, int] | None:
    """The medicine with the longest name that `words` end with, and where that name starts."""
    for start in range(max(0, len(words) - LONGEST_NAME), len(words)):
        if medicine := _medicines_by_key().get(_key(words[start:])):
            return medicine, start
    return None


def medicine_before(speech: Speech, between: frozenset[str] = FORMULATIONS) -> Medicine | None:
    """The open sentence's last medicine, if only words of `between` have followed it."""
    words = speech.sentence
    while not (found := medicine_ending(words)):
        if not words or words.pop() not in between:
            return None
    return found[0]


def is_listed_strength(speech: Speech, run: Run) -> bool:
    """Whether the run is a strength of the medicine just named, as 81 is of aspirin."""
    medicine = medicine_before(speech)
    return medicine is not None and (amount(run),) in medicine.strengths
