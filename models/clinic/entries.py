"""From what staff give, such as "Dexcom G7" or "Metoprolol Succinate ER 25 mg tab", to the terms in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from models.clinic.terms import (
    LONGEST,
    LONGEST_TERM,
    SHORTEST,
    WRITTEN_WORD,
    ClinicTerm,
    is_possessive_name,
    is_suffix,
    is_writable,
    term_of,
    tidied,
)
from models.files import ModelError
from models.language.classes import WordClass, shipped_terms
from models.language.spoken_forms import VOWEL, is_initialism, unaccented
from models.language.text import WORD

DIGIT = re.compile(r"\d")
STRENGTH = re.compile(r" ?\d[\d.]* ?((mg|mcg|g|units?|ml|meq|iu)\b|%)", re.IGNORECASE)
# What marks typed text as a formulary's line, and no single term. The 780G of a pump is no weight.
FORMULARY_LINE = re.compile(rf"[;,()]|(?!\d{{3}}G\b)(?<![^\W_])(?i:{STRENGTH.pattern})")
BULLET = re.compile(r"^(\d+[.)]|[-*•]) *")
WHOLE_NAME = re.compile(
    r"[^\W\d_]+(-[^\W\d_]+)+$"  # one hyphenated word
    r"|(?=.*('|[^ -~]))[^\W\d_]\D*$"  # words with an apostrophe or an accent
    r"|[^\W\d_]\D*((?<! )\d+\S*|(?P<bare_number>\d|\d{3}G))(?=( \D+)?$)"  # as far as a model's number
)
LONGEST_NAME = 4  # words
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
class TermEntry:
    text: str
    word_class: WordClass | None = None
    sounds_like: tuple[str, ...] = ()
    is_typed: bool = False  # typed text is taken as it stands, unlike a formulary's cell

    def terms(self, ordinary: Collection[str]) -> list[ClinicTerm]:
        found = (term_of(name, self.word_class, ordinary) for name in self.names(ordinary))
        terms = list(filter(None, found))
        if not (terms and self.sounds_like):
            return terms
        words = [word for term in terms for word in term.rare_words]
        if len(words) != 1:
            has = " and ".join(words) or "none"
            raise ModelError(f'"sounds like" is for one unusual word, but {self.text!r} has {has}')
        sounds = tuple(_by_ear(each, ordinary) for each in self.sounds_like)
        return [replace(term, sounds_like=sounds) if term.rare_words else term for term in terms]

    def names(self, ordinary: Collection[str]) -> list[str]:
        text = tidied(self.text)
        if self.is_typed and not FORMULARY_LINE.search(text):
            return [text.removesuffix(".")]
        names: list[str] = []
        for part in PARTS.split(text):
            whole = _whole_name(BULLET.sub("", part.strip()), ordinary)
            names += [whole] if whole else map(_cased, rare_words(part, ordinary))
        return names


def rare_words(text: str, ordinary: Collection[str]) -> Iterator[str]:
    """An ordinary word is left out: as a term, it would be taken for a drug wherever it was said."""
    for part in PARTS.split(tidied(text)):
        for word in _name_in(part):
            spoken = unaccented(word).lower()
            if (
                SHORTEST <= len(word) <= LONGEST
                and WORD.fullmatch(spoken)
                and spoken not in ordinary
                and not (_is_packaging(word) or is_possessive_name(word))
            ):
                yield word


def is_listed_medicine(word: str) -> bool:
    listed = shipped_terms().get(word.lower())
    return listed is not None and listed.word_class is WordClass.MEDICINE


def _is_packaging(word: str) -> bool:
    return word.lower() in MAKERS or bool(DOSE_FORM.fullmatch(word.lower()) and not is_listed_medicine(word))


def _whole_name(part: str, ordinary: Collection[str]) -> str | None:
    """A name that would be spoilt if cut into words, such as the "Dexcom G7" of "DEXCOM G7 sensor"."""
    is_short = len(part) <= LONGEST_TERM and len(part.split()) <= LONGEST_NAME
    if not (is_short and (name := WHOLE_NAME.match(part))) or FORMULARY_LINE.search(part):
        return None
    words = WRITTEN_WORD.findall(part)
    ends_in_strength = name["bare_number"] and any(map(is_listed_medicine, words))
    if ends_in_strength or any(map(_is_packaging, words)) or not is_writable(name[0]):
        return None

    def cased(word: re.Match[str]) -> str:
        is_code = is_initialism(word[0]) and re.match(r"-?\d", name[0][word.end() :])
        is_sentence_start = word.start() == 0 and word[0].istitle() and word[0].lower() in ordinary
        if is_suffix(word) or (is_sentence_start and not is_initialism(word[0])):
            return word[0].lower()
        return word[0] if is_code else _cased(word[0])

    return WRITTEN_WORD.sub(cased, name[0])


def _name_in(part: str) -> Iterator[str]:
    """After a strength come codes and pack sizes, but also the second drug of "A 24 mg and B 26 mg"."""
    has_begun = is_over = False
    end = 0
    for word in WRITTEN_WORD.finditer(part):
        is_over = is_over or (has_begun and DIGIT.search(part, end, word.start()) is not None)
        end = word.end()
        has_begun = has_begun or len(word[0]) > SHORTEST  # a unit, as in "10 mcg A", begins nothing
        is_name = not is_over or is_listed_medicine(word[0]) or STRENGTH.match(part, end)
        if is_name and not is_suffix(word):
            yield word[0]


def _cased(word: str) -> str:
    """Lowers a formulary's capitals, as in "ASPIRIN" or "hydrOXYzine", but keeps an initialism's."""
    could_be_a_word = word.isupper() and len(word) > SHORTEST and VOWEL.search(word)
    is_habit = re.search("[A-Z]{2}", unaccented(word)) and (could_be_a_word or not is_initialism(word))
    return word.lower() if is_habit else word


def _by_ear(sounds_like: str, ordinary: Collection[str]) -> str:
    spelling = " ".join(WORD.findall(unaccented(sounds_like).lower()))
    if re.search(r"\d", sounds_like) or not SHORTEST <= len(spelling) <= 2 * LONGEST:
        raise ModelError(f'write "sounds like" in letters, such as "zuh rel toe", not as {sounds_like!r}')
    if spelling in ordinary:
        raise ModelError(
            f'"sounds like" cannot be {spelling!r}: that everyday word would be shown as the term'
        )
    return spelling
