"""From what staff type, such as "Metoprolol Succinate ER 25 mg tab", to the words worth learning."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import takewhile

from models.files import ModelError
from models.language.classes import Term, WordClass, shipped_terms
from models.language.text import WORD, plain_letters

SHORTEST, LONGEST = 3, 40  # letters
NAME_OR_STRENGTH = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)*|\d")
PARTS = re.compile(r"[/+;,&()\[\]]")  # each may start another name: "Augmentin (amoxicillin/clavulanate)"
DOSE_FORM = re.compile(
    r"(tab|cap|supp|amp|neb|gtt|vial|drop|patch|syr|syringe|inj|inh|sol|soln|susp|oint|crm|conc|loz|pwd|powd"
    r"|tablet|caplet|capsule|softgel|gelcap|lozenge|sachet|ampule|ampoule|inhaler|elixir|syrup|lotion|ointment"
    r"|chew|ophth|opth|otic|subq|subcut|hcl|hbr|hfa|odt|mcg|meq|prn|bid|tid|qid)(s|es)?"
    r"|(inject|inhal|suspen|suppos|chewa|ophthal|topic|transderm|subcutan|subling|intraven|intramusc|reconst)\w+"
)


@dataclass(frozen=True)
class Entry:
    text: str
    word_class: WordClass | None = None
    sounds_like: tuple[str, ...] = ()

    def terms(self, ordinary: Collection[str]) -> list[Term]:
        """A listed word keeps its capitals, and its class unless given. Any other is taken for a medicine."""
        words = list(rare_words(self.text, ordinary))
        if self.sounds_like and len(words) > 1:
            raise ModelError(f'"sounds like" is for one word, but {self.text!r} has {" and ".join(words)}')
        terms = []
        for word in words:
            listed = shipped_terms().get(word.lower(), Term(_cased(word), WordClass.MEDICINE))
            sounds = tuple(map(_by_ear, self.sounds_like))
            terms.append(Term(listed.written, self.word_class or listed.word_class, sounds, is_local=True))
        return terms


def rare_words(text: str, ordinary: Collection[str]) -> Iterator[str]:
    """An ordinary word is left out: as a term, it would be taken for a drug wherever it was said."""
    for part in PARTS.split(plain_letters(text)):
        name = takewhile(lambda word: not word.isdigit(), NAME_OR_STRENGTH.findall(part))
        for word in name:
            spoken = word.lower()
            if (
                SHORTEST <= len(word) <= LONGEST
                and spoken not in ordinary
                and not DOSE_FORM.fullmatch(spoken)
            ):
                yield word


def _cased(word: str) -> str:
    """Capitals throughout, or for emphasis as in "hydrOXYzine", are only a formulary's habit."""
    return word.lower() if re.search("[A-Z]{2}", word) else word


def _by_ear(sounds_like: str) -> str:
    spelling = " ".join(WORD.findall(plain_letters(sounds_like).lower()))
    if re.search(r"\d", sounds_like) or not SHORTEST <= len(spelling) <= 2 * LONGEST:
        raise ModelError(f'write "sounds like" in letters, such as "zuh rel toe", not as {sounds_like!r}')
    return spelling
