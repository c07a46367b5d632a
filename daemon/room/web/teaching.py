"""Which typed words are worth teaching, and adding one to the clinic's list when the doctor asks."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

from daemon.asr.itn.drugs import is_drug
from daemon.common.systemd import log
from daemon.room.web.messages import RefusedError
from daemon.text.vocabulary import known_words, ordinary_words
from models.clinic.entries import TermEntry
from models.clinic.folder import ClinicFolder
from models.clinic.terms import SHORTEST, WRITTEN_WORD, is_writable, key_of, tidied
from models.clinic.word_list import add_words, load_words
from models.files import ModelError
from models.language.classes import WordClass

MARKS = ".,;:!?\"'()"
BEFORE_NAME = "mr mrs ms miss mx dear hello hi goodbye bye thanks".split()  # the patient's, most likely
MOST_OFFERS = 5


@dataclass(frozen=True)
class WordTeacher:
    clinic: ClinicFolder

    def offers(self, text: str, recognised: Container[str], *, is_correction: bool) -> list[tuple[str, str]]:
        """The words worth teaching, medicines first, each with its class if that is known. Nothing is stored.

        A listed medicine counts if it is a correction, since the recogniser has then missed it.
        """
        typed = [each.strip(MARKS).removesuffix("'s") for each in tidied(text).split()]
        words = [word for last, word in pairwise(["", *typed]) if last.lower() not in BEFORE_NAME]
        new = {
            word: WordClass.MEDICINE if _is_medicine(word) else ""
            for word in words
            if is_writable(word) and word.lower() not in recognised
            if _is_new(word) or (is_correction and _is_medicine(word))
        }
        try:
            taught = load_words(self.clinic.words) if new else {}
        except (ModelError, OSError):
            return []
        untaught = [
            (word, kind) for word, kind in new.items() if key_of(word) not in taught and _is_one_term(word)
        ]
        return sorted(untaught, key=lambda offer: not offer[1])[:MOST_OFFERS]

    def add(self, text: str, word_class: WordClass) -> str:
        """Returns the word as captions will show it."""
        if word_class is WordClass.NUMBER:
            raise RefusedError("The box knows every number already.")
        if " " in text or not _is_one_term(text):
            raise RefusedError("The box learns one unusual word at a time, written in letters and digits.")
        entry = TermEntry(text, word_class, is_typed=True)
        terms = entry.terms(ordinary_words())
        try:
            add_words(self.clinic, [(entry, terms)])
        except (ModelError, OSError) as error:
            log.error(f"The doctor's page cannot add to the word list: {error}")
            raise RefusedError("The word was not stored. Tell the technician.") from None
        return terms[0].written


def _is_new(text: str) -> bool:
    """Whether the text has a word that the recogniser lacks, as it does every word with an accent."""
    return any(
        len(word) >= SHORTEST and word.lower() not in known_words() for word in WRITTEN_WORD.findall(text)
    )


def _is_medicine(text: str) -> bool:
    return any(map(is_drug, text.lower().split("-")))


def _is_one_term(text: str) -> bool:
    try:
        return len(TermEntry(text, is_typed=True).terms(ordinary_words())) == 1
    except ModelError:
        return False
