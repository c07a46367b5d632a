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
    written: str  # as captions show it
    word_class: WordClass
    sounds_like: tuple[str, ...] = ()
    is_local: bool = False  # added by the clinic


# Terms by the acoustic model's spelling. A clinic's term may be several words, joined by spaces.
Terms = Mapping[str, Term]


def read_list(name: str) -> list[str]:
    return [line for line in (LISTS / f"{name}.txt").read_text().splitlines() if not line.startswith("#")]


@cache
def shipped_terms() -> Terms:
    return {word.lower(): Term(word, each) for each in WordClass for word in read_list(each)}


@cache
def shipped_casing() -> Mapping[str, str]:
    return casing_of(shipped_terms())


def casing_of(terms: Terms) -> dict[str, str]:
    """How to write each word or run of words that is not written as it is heard, wherever it stands."""
    casing = {word.lower(): word for word in read_list("proper")}
    for spoken, term in terms.items():
        if term.written != spoken:
            casing[spoken] = term.written
            if term.is_local and not spoken.endswith("'s"):
                casing.setdefault(f"{spoken}'s", f"{term.written}'s")
    return casing


def single_words(terms: Terms) -> dict[str, Term]:
    """The terms that search can look for. It finds the others a word at a time."""
    return {spoken: term for spoken, term in terms.items() if " " not in spoken}


def with_classes(sentences: Iterable[list[str]], token_of: Mapping[str, str]) -> list[list[str]]:
    return [[token_of.get(word, word) for word in sentence] for sentence in sentences]
