"""Random instructions for synthetic voices to read, rich in drugs, doses, letters and short answers.

A dose has nothing to do with its drug, and a verb is denied as often as not. Otherwise the acoustic model
would learn to hear what is usual, and not what was said.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from daemon.asr.itn.abbreviations import INITIALISMS
from daemon.text.numbers import ONES, TEENS, TENS
from models.language.classes import WordClass, read_list
from models.language.documents import read_lines, text_files
from models.language.text import spoken_words
from models.medicines import medicines
from tools.lab.speech.respelling import respellings
from tools.lab.train.material import ANSWERS, turns_in

SLOT, CHOICE = re.compile(r"\{(\w+)\}"), re.compile(r"\(([^()]*)\)")
TERM_CLASSES = WordClass.DISEASE, WordClass.BODY, WordClass.METHOD, WordClass.SYMPTOM_NOUN, WordClass.CHEMICAL
UNITS = (*["milligrams"] * 6, *["micrograms"] * 3, "units", "units", "milliliters", "grams", "percent")
FORMS = "tablets capsules puffs drops sprays teaspoons tablespoons pills patches".split()
OFTEN = (
    "(once|twice|three times|four times) (a day|daily|a week|weekly|a month)",
    "every {count} hours",
    "(every|each|every other) (day|morning|night|evening|week)",
    "(at bedtime|as needed|with food|without food|daily|nightly|before meals|after meals)",
)


class InstructionWriter:
    def __init__(self, corpus: Path, rng: np.random.Generator) -> None:
        self._rng, self._templates = rng, turns_in("templates.txt")
        lines = (
            line.text for path in text_files(corpus / "text") for line in read_lines(path, needs_doctor=False)
        )
        counts = Counter(chain.from_iterable(map(spoken_words, lines)))
        self._drugs = _plain(read_list(WordClass.MEDICINE))
        known = [1 + 3 * (each in medicines()) + 12 * (each in respellings()) for each in self._drugs]
        self._drug_shares = _shares(np.array(known) + [8 * counts[each] ** 0.5 for each in self._drugs])
        self._terms = _plain([word for each in TERM_CLASSES for word in read_list(each)])
        self._term_shares = _shares(np.array([1 + min(counts[each], 50) ** 0.5 for each in self._terms]))

    def instruction(self, needs_drug: bool = False) -> str:
        templates = [each for each in self._templates if "{drug}" in each or not needs_drug]
        text = self._filled(self._one_of(templates))
        return text[0].upper() + text[1:]

    def answer(self) -> str:
        return self._one_of([self._one_of(ANSWERS), self._below_hundred()]).capitalize() + self._one_of("..?")

    def _filled(self, template: str) -> str:
        text = CHOICE.sub(lambda choice: self._one_of(choice[1].split("|")), template)
        return " ".join(SLOT.sub(lambda slot: self._filled(self._slot(slot[1])), text).split())

    def _slot(self, name: str) -> str:
        match name:
            case "drug":
                return self._rng.choice(self._drugs, p=self._drug_shares)
            case "term":
                return self._rng.choice(self._terms, p=self._term_shares)
            case "number":
                return self._one_of(
                    [*[self._below_hundred()] * 5, "{hundreds}", "{hundreds}", *["{decimal}"] * 3]
                )
            case "hundreds":
                rest = self._one_of([*TEENS, *TENS, f"{self._one_of([*TENS])} {{count}}"])
                return self._one_of(
                    [f"{{count}} (hundred and|hundred|) {rest}", "{count} (hundred|thousand)"]
                )
            case "decimal":
                return "(|||zero|{count}|{count}) point (||oh|zero) {count} (||||five|{count})"
            case "digits":
                return " ".join(self._one_of([*ONES, "oh", "zero"]) for _ in range(self._rng.integers(3, 8)))
            case "letters":
                return " ".join(
                    self._one_of([*self._drugs, *self._terms]).upper()[: self._rng.integers(3, 8)]
                )
            case "initialism":
                return " ".join(self._one_of(sorted(each for each in INITIALISMS if each.isalpha())).upper())
        lists = {
            "dose": [f"{{number}} {unit}" for unit in UNITS],
            "count": [*ONES],
            "form": FORMS,
            "often": OFTEN,
        }
        return self._one_of(lists[name])

    def _below_hundred(self) -> str:
        """As many teens as tens, since "fifteen" and "fifty" are the likeliest to be confused."""
        kinds = [*ONES], [*TEENS], [*TENS], [f"{ten} {one}" for ten in TENS for one in ONES]
        return self._one_of(kinds[self._rng.integers(len(kinds))])

    def _one_of(self, items: Sequence[str]) -> str:
        return items[int(self._rng.integers(len(items)))]


def _plain(words: Sequence[str]) -> list[str]:
    return [word.lower() for word in words if word.isalpha() and word[1:].islower()]


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
