"""Which typed words are worth teaching, and adding one to the clinic's list when the doctor asks."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class WordTeacher:
    clinic: ClinicFolder

    def offer(self, text: str) -> str:
        """The first word that the recogniser could not have written, or "". Nothing is stored."""
        typed = (each.strip(MARKS).removesuffix("'s") for each in tidied(text).split())
        new = [word for word in typed if is_writable(word) and _is_new(word)]
        try:
            taught = load_words(self.clinic.words) if new else {}
            untaught = (word for word in new if key_of(word) not in taught)
            return next((word for word in untaught if _is_one_term(word)), "")
        except (ModelError, OSError):
            return ""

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


def _is_one_term(text: str) -> bool:
    try:
        return len(TermEntry(text, is_typed=True).terms(ordinary_words())) == 1
    except ModelError:
        return False
