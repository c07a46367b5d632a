"""The eleven word classes (Zhao, Table 1), and the terms that belong to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from models.files import SHIPPED

LISTS = SHIPPED / "classes"


class WordClass(StrEnum):
    DISEASE = "disease"
    MEDICINE = "medicine"
    BODY = "body"
    METHOD = "method"
    EQUIPMENT = "equipment"
    SYMPTOM_NOUN = "symptom-noun"
    SYMPTOM_ADJECTIVE = "symptom-adjective"
    CHEMICAL = "chemical"
    PROFESSION = "profession"
    NAME = "name"
    NUMBER = "number"

    @property
    def token(self) -> str:
        """What stands for any member in a class trigram. It sorts after every word."""
        return f"{{{self}}}"


CLASS_TOKENS = sorted(each.token for each in WordClass)


@dataclass(frozen=True)
class Term:
    written: str  # one word, cased as captions show it
    word_class: WordClass
    sounds_like: tuple[str, ...] = ()
    is_local: bool = False  # added by the clinic

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.written.lower(), *self.sounds_like


Terms = Mapping[str, Term]  # by the word as the acoustic model would spell it


def read_list(name: str) -> list[str]:
    return [line for line in (LISTS / f"{name}.txt").read_text().splitlines() if not line.startswith("#")]


@cache
def shipped_terms() -> Terms:
    return {word.lower(): Term(word, each) for each in WordClass for word in read_list(each)}


def casing_of(terms: Terms) -> dict[str, str]:
    """The words that have capitals wherever they stand."""
    written = (*read_list("proper"), *(term.written for term in terms.values()))
    return {word.lower(): word for word in written if not word.islower()}


def with_classes(sentences: Iterable[list[str]], token_of: Mapping[str, str]) -> list[list[str]]:
    return [[token_of.get(word, word) for word in sentence] for sentence in sentences]
