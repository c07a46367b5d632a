"""From what staff type, such as "Metoprolol Succinate ER 25 mg tab", to the words worth learning."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from models.files import ModelError
from models.language.classes import Term, WordClass, shipped_terms
from models.language.text import WORD, plain_letters

SHORTEST, LONGEST = 3, 40  # letters
WRITTEN_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
DIGIT, STRENGTH = re.compile(r"\d"), re.compile(r" ?\d[\d.]* ?(mg|mcg|g|units?)\b", re.IGNORECASE)
RESPELT = str.maketrans(
    {"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "ø": "o", "Ø": "O", "ß": "ss", "\u00ad": "", "\u200b": ""}
)
PARTS = re.compile(r"[/+;,&()\[\]]")  # each may start another name: "Augmentin (amoxicillin/clavulanate)"
DOSE_FORM = re.compile(
    r"(tab|cap|supp|amp|neb|gtt|vial|drop|patch|syr|syringe|inj|inh|sol|soln|susp|oint|crm|conc|loz|pwd|powd"
    r"|tablet|caplet|capsule|softgel|gelcap|lozenge|sachet|ampule|ampoule|inhaler|elixir|syrup|lotion|ointment"
    r"|chew|ophth|opth|otic|subq|subcut|hcl|hbr|hfa|odt|mcg|meq|prn|bid|tid|qid)(s|es)?"
    r"|(inject|inhal|suspen|suppos|chewa|ophthal|topic|transderm|subcutan|subling|intraven|intramusc|reconst)\w+"
    r"|(oro)?dispersible|effervescent|prefilled|nebuli[sz]e[dr]|aerosol|intranasal|enteric|buccal|emulsion"
    r"|granules?|pessar(y|ies)|lyophili[sz]ed|infusion"
    r"|liq|mdi|dpi|pfs|sdv|mdv|tbec|tbdp|cpdr|cpep|sopn|sosy|solr|susr|aepb|aers|usp|otc|tbd|pkt|btl|pkg"
    r"|(hemi|sesqui|mono|di|tri)hydrate|anhydrous|micronized|viscous|formulary|nonformulary"
)
MAKERS = (
    "accord actavis amneal apotex aurobindo cipla hikma lupin mylan pfizer sandoz teva viatris zydus".split()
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
        sounds = tuple(_by_ear(each, ordinary) for each in self.sounds_like)
        terms = []
        for word in words:
            listed = shipped_terms().get(word.lower(), Term(_cased(word), WordClass.MEDICINE))
            terms.append(Term(listed.written, self.word_class or listed.word_class, sounds, is_local=True))
        return terms


def rare_words(text: str, ordinary: Collection[str]) -> Iterator[str]:
    """An ordinary word is left out: as a term, it would be taken for a drug wherever it was said."""
    for part in PARTS.split(plain_letters(text).translate(RESPELT)):
        for word in _name_in(part):
            spoken = word.lower()
            is_packaging = spoken in MAKERS or (DOSE_FORM.fullmatch(spoken) and not is_listed_medicine(word))
            if (
                SHORTEST <= len(word) <= LONGEST
                and word.isascii()
                and spoken not in ordinary
                and not is_packaging
            ):
                yield word


def is_listed_medicine(word: str) -> bool:
    listed = shipped_terms().get(word.lower())
    return listed is not None and listed.word_class is WordClass.MEDICINE


def _name_in(part: str) -> Iterator[str]:
    """After a strength come codes and pack sizes, but also the second drug of "A 24 mg and B 26 mg"."""
    has_begun = is_over = False
    end = 0
    for word in WRITTEN_WORD.finditer(part):
        is_over = is_over or (has_begun and DIGIT.search(part, end, word.start()) is not None)
        end = word.end()
        has_begun = has_begun or len(word[0]) > SHORTEST  # a unit, as in "10 mcg A", begins nothing
        if not is_over or is_listed_medicine(word[0]) or STRENGTH.match(part, end):
            yield word[0]


def _cased(word: str) -> str:
    """Capitals throughout, or for emphasis as in "hydrOXYzine", are only a formulary's habit."""
    return word.lower() if re.search("[A-Z]{2}", word) else word


def _by_ear(sounds_like: str, ordinary: Collection[str]) -> str:
    spelling = " ".join(WORD.findall(plain_letters(sounds_like).lower()))
    if re.search(r"\d", sounds_like) or not SHORTEST <= len(spelling) <= 2 * LONGEST:
        raise ModelError(f'write "sounds like" in letters, such as "zuh rel toe", not as {sounds_like!r}')
    if spelling in ordinary:
        raise ModelError(
            f'"sounds like" cannot be {spelling!r}: that everyday word would be shown as the term'
        )
    return spelling
