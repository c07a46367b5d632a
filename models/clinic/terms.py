"""A clinic's term as it was typed, with the speech that captions show as it."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from models.files import ModelError
from models.language.classes import Term, WordClass, shipped_casing, shipped_terms
from models.language.spoken_forms import (
    BIOLOGIC_SUFFIX,
    SIGNS,
    VOWEL,
    is_initialism,
    pieces_of,
    spoken_forms,
    unaccented,
)
from models.language.text import READ_ALOUD, WORD

SHORTEST, LONGEST = 3, 40  # the limits on a word's letters
LONGEST_TERM = 60  # characters
LONG_TERM = 3  # spoken words
INITIALISM_CLASS = WordClass.METHOD  # most name a test or a treatment
WRITTEN_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
# A term starts with a letter or digit, so it is never a spreadsheet's formula, nor one of the box's [notes].
LETTERS = f"[A-Za-z0-9{''.join(filter(str.isalpha, SIGNS))}]+"
TERM = re.compile(rf"{LETTERS}(([-'./:]|[.'+]? | ?[&+] ?){LETTERS})*['+]?")
TYPOGRAPHY = str.maketrans("’\u02bc\u2010\u2011\u2013\u00a0", "''--- ", "®™\u00ad\u200b\ufeff")


@dataclass(frozen=True)
class ClinicTerm:
    written: str
    word_class: WordClass
    spoken: tuple[str, ...]  # the spoken forms, each of which is shown as the whole term
    rare_words: tuple[str, ...]  # as written; search learns each, and shows it so when it is said alone
    sounds_like: tuple[str, ...] = ()  # spellings by ear of the term's one rare word

    @property
    def key(self) -> str:
        return key_of(self.written)

    def is_well_formed(self) -> bool:
        heard = " ".join([*self.spoken, *self.sounds_like, *map(_heard, self.rare_words)])
        return is_writable(self.written) and all(map(WORD.fullmatch, heard.split(" ")))


def key_of(text: str) -> str:
    """A key that is the same for two spellings of one term, such as PHQ-9 and phq9."""
    return " ".join(pieces_of(text)).lower()


def tidied(text: str) -> str:
    """Removes the typography and spaces that a keyboard or a word processor adds unasked."""
    return re.sub(" +", " ", unicodedata.normalize("NFC", text.translate(TYPOGRAPHY))).strip()


def is_writable(text: str) -> bool:
    return len(text) <= LONGEST_TERM and TERM.fullmatch(unaccented(text)) is not None


def term_of(text: str, word_class: WordClass | None, ordinary: Collection[str]) -> ClinicTerm | None:
    """The term for a text, or None if everyday speech would be mistaken for it."""
    if not is_writable(text):
        raise ModelError(
            f"{text[:LONGEST_TERM]!r} cannot be a term; use up to {LONGEST_TERM} Latin letters and digits, "
            "with only spaces or - ' . / : & + between them"
        )
    is_one_word = WRITTEN_WORD.fullmatch(text) is not None
    written = _as_meant(text) if is_one_word else WRITTEN_WORD.sub(_with_own_capitals, text)
    spoken = tuple(form for form in spoken_forms(written) if _is_distinctive(form, written, ordinary))
    if not spoken:
        return None
    rare_words = tuple(dict.fromkeys(_rare_words(written, ordinary, is_one_word)))
    spoken += tuple(near for form in spoken for near in _near_forms(form, rare_words))
    return ClinicTerm(written, word_class or _likely_class(written, rare_words), spoken, rare_words)


def by_spoken_form(taught: Iterable[ClinicTerm]) -> dict[str, Term]:
    """A word that is a term by itself is shown as that term, whatever others it is a part of."""
    parts: dict[str, Term] = {}
    wholes: dict[str, ClinicTerm] = {}
    for term in taught:
        for word in term.rare_words:
            by_ear = parts[_heard(word)].sounds_like if _heard(word) in parts else ()
            parts[_heard(word)] = Term(word, _class_in(term, word), by_ear + term.sounds_like, is_local=True)
        wholes |= dict.fromkeys(term.spoken, term)
    for form, term in wholes.items():
        by_ear = parts[form].sounds_like if form in parts else ()
        parts[form] = Term(term.written, term.word_class, by_ear, is_local=True)
    return parts


def is_suffix(word: re.Match[str]) -> bool:
    """Whether a word is the four meaningless letters that end a biologic's name."""
    return BIOLOGIC_SUFFIX.match(word.string, word.start()) is not None and not _listed(word[0])


def is_possessive_name(word: str) -> bool:
    """Whether a word is like the "John's" of St John's wort, which is no term by itself."""
    owner = _listed(word.removesuffix("'s"))
    return owner is not None and owner.word_class is WordClass.NAME and not _listed(word)


def _heard(word: str) -> str:
    return unaccented(word).lower()


def _listed(word: str) -> Term | None:
    return shipped_terms().get(_heard(word))


def _as_meant(word: str) -> str:
    """A listed word gets its own capitals, however it was typed: eliquis, ELIQUIS, Aspirin, hydrOXYzine."""
    listed = _listed(word)
    own = listed.written if listed else shipped_casing().get(word.lower())
    if own is None or not word.isascii():
        return word
    if is_initialism(word) and (listed is None or listed.word_class is WordClass.NAME):
        return word  # ADA is not Ada
    return own if word[1:].islower() or re.search("[A-Z]{2}", word) else word


def _with_own_capitals(word: re.Match[str]) -> str:
    return shipped_casing().get(word[0], word[0])


def _is_distinctive(form: str, written: str, ordinary: Collection[str]) -> bool:
    """Whether this speech can only mean the term. "u s" is US, but "us" is not, nor "one a day" a brand."""
    words = form.split()
    if len(words) > 1:
        return any(_is_letters(word) or word not in ordinary or word in shipped_casing() for word in words)
    if form in shipped_casing() and is_initialism(written):
        return shipped_casing()[form].isupper()
    is_listed_name = form in shipped_casing() and form in shipped_terms()
    is_rare = form not in ordinary and form not in READ_ALOUD
    shortest = 2 if is_initialism(written) else SHORTEST
    return is_listed_name or (is_rare and shortest <= len(form) <= LONGEST)


def _is_letters(word: str) -> bool:
    return word not in ("a", "i") and (len(word) == 1 or not VOWEL.search(word))


def _rare_words(written: str, ordinary: Collection[str], is_one_word: bool) -> Iterator[str]:
    for match in WRITTEN_WORD.finditer(written):
        word, heard = _as_meant(match[0]), _heard(match[0])
        is_rare = WORD.fullmatch(heard) and _is_distinctive(heard, word, ordinary)
        is_part = len(word) >= SHORTEST and heard not in ordinary and not is_possessive_name(word)
        if is_rare and is_one_word:
            yield word
        elif is_rare and is_part and not is_suffix(match):
            yield word.lower() if word.isupper() and not is_initialism(word) else word


def _near_forms(form: str, rare_words: Iterable[str]) -> Iterator[str]:
    """Search writes the commoner word in "st john's wart", but the rest of a long term leaves no doubt."""
    words, unlisted = form.split(), {_heard(word) for word in rare_words if not _listed(word)}
    has_context = any(len(word) > SHORTEST and not _listed(word) and word not in unlisted for word in words)
    if len(words) < LONG_TERM or not has_context:
        return
    for n, word in enumerate(words):
        if word in unlisted:
            for near in _with_another_vowel(word):
                listed = _listed(near)
                if not listed or listed.word_class not in (WordClass.MEDICINE, WordClass.NUMBER):
                    yield " ".join([*words[:n], near, *words[n + 1 :]])


def _with_another_vowel(word: str) -> Iterator[str]:
    for vowel in VOWEL.finditer(word):
        for other in "aeiou".replace(vowel[0], ""):
            yield word[: vowel.start()] + other + word[vowel.end() :]


def _likely_class(written: str, rare_words: Collection[str]) -> WordClass:
    """The class of the first listed word. With none, a term is a medicine unless it is an initialism."""
    words = rare_words or [word for word in WRITTEN_WORD.findall(written) if not is_initialism(word)]
    for listed in filter(None, map(_listed, words)):
        if listed.word_class is not WordClass.NUMBER:
            return listed.word_class
    return INITIALISM_CLASS if all(map(is_initialism, rare_words)) else WordClass.MEDICINE


def _class_in(term: ClinicTerm, word: str) -> WordClass:
    """In "warfarin clinic" warfarin is still a medicine, and in "Humulin NPH" NPH is still none."""
    if listed := _listed(word):
        return listed.word_class
    is_false_medicine = term.word_class is WordClass.MEDICINE and is_initialism(word)
    return INITIALISM_CLASS if is_false_medicine else term.word_class
