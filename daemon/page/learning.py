"""Which typed words are worth teaching, and adding one to the clinic's list when the doctor asks."""

from dataclasses import dataclass

from daemon.page.refusal import RefusedError
from daemon.supervision import Priority, log
from daemon.vocabulary import known_words, ordinary_words
from models.clinic.entries import Entry, rare_words
from models.clinic.folder import ClinicFolder
from models.clinic.word_list import add_words, load_words
from models.files import ModelError
from models.language.classes import WordClass
from models.language.text import WORD

MARKS = ".,;:!?\"'()"


@dataclass(frozen=True)
class Learning:
    clinic: ClinicFolder

    def offer(self, text: str) -> str:
        """The first word that recognition could not have written, or "". Nothing is stored."""
        typed = (each.strip(MARKS).removesuffix("'s") for each in text.replace("’", "'").split())
        new = [word for each in typed if each.isalpha() for word in rare_words(each, known_words())]
        try:
            taught = load_words(self.clinic.words) if new else {}
        except (ModelError, OSError):
            return ""
        return next((word for word in new if word.lower() not in taught), "")

    def add(self, text: str, word_class: WordClass) -> str:
        """Returns the word as captions will show it."""
        if word_class is WordClass.NUMBER:
            raise RefusedError("The box knows every number already.")
        entry = Entry(text, word_class)
        terms = entry.terms(ordinary_words())
        if " " in text or len(terms) != 1 or not WORD.fullmatch(terms[0].written.lower()):
            raise RefusedError("The box learns one unusual word at a time, written in letters.")
        try:
            add_words(self.clinic, [(entry, terms)])
        except (ModelError, OSError) as error:
            log(f"The doctor's page cannot add to the word list: {error}", Priority.ERROR)
            raise RefusedError("The word was not stored. Tell the technician.") from None
        return terms[0].written
