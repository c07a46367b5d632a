"""Keeps people's names out of a profile, where they could surface in another patient's captions.

A word is kept only if it is common in the shipped model or is a listed term, which leaves the names that are
also ordinary words, like Baker or Hope. Those are told by their capitals and by the words before them.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from models.language.classes import Terms, WordClass
from models.language.documents import Line
from models.language.text import plain_letters, spoken_words

NAME, PLACEHOLDER = WordClass.NAME.token, "qqname"
TOKEN = re.compile(r"(?<![\w'])[A-Za-z]+(?:'[A-Za-z]+)*")
TITLES = "mr mrs ms mx miss mister missus dr".split()
TITLE = re.compile(rf"\b(({'|'.join(TITLES)})\.?|name(:| is|'s)|named|patient:|re:)\s*$", re.IGNORECASE)
GREETING = re.compile(
    r"\b(hi|hey|hello|dear|bye|goodbye|thanks|good \w+ing|call me|meet you)[\s,]*$", re.IGNORECASE
)
SENTENCE_START = re.compile(r"(^|[.?!:])\W*$")
REACH = 20  # characters before a word in which a cue can stand


@dataclass(frozen=True)
class Scrubber:
    terms: Terms
    casing: Mapping[str, str]
    commonest: Collection[str]  # words like "will", which are no name unless they are written as one

    def doctors_sentences(self, lines: Sequence[Line]) -> list[list[str]]:
        """As spoken, with a class token for each name. The patient's lines only help to find names."""
        texts = [plain_letters(line.text) for line in lines]
        texts = [text.lower() if text.isupper() else text for text in texts]
        in_lower_case = {word for text in texts for word in TOKEN.findall(text) if word.islower()}
        found = [list(self._names_in(text, in_lower_case)) for text in texts]
        everywhere = {_stem(name[0]) for names in found for name, is_sure in names if is_sure}
        everywhere.difference_update(self.commonest)
        sentences = []
        for line, text, names in zip(lines, texts, found, strict=True):
            if not line.is_patients:
                words = spoken_words(_masked(text, {name.start() for name, _ in names}))
                sentences.append([NAME if self._is_name(word, everywhere) else word for word in words])
        return list(filter(None, sentences))

    def _names_in(self, text: str, in_lower_case: set[str]) -> Iterator[tuple[re.Match[str], bool]]:
        """Each likely name, and whether it is a sure one."""
        name_end = -2
        for token in TOKEN.finditer(text):
            word, before = _stem(token[0]), text[max(0, token.start() - REACH) : token.start()]
            has_capital, is_plain = token[0][0].isupper(), word not in self.commonest
            follows_name = token.start() == name_end + 1 and (has_capital or is_plain)
            is_cued = TITLE.search(before) or follows_name or (is_plain and GREETING.search(before))
            has_odd_capital = has_capital and not self._expects_capital(word)
            may_be_a_start = SENTENCE_START.search(before) and (word in in_lower_case or not is_plain)
            if word in TITLES:
                continue
            if is_cued or self._is_name(word, ()):
                name_end = token.start() + len(word)
                yield token, True
            elif has_odd_capital and not may_be_a_start:
                yield token, False

    def _expects_capital(self, word: str) -> bool:
        is_medicine = word in self.terms and self.terms[word].word_class is WordClass.MEDICINE
        return is_medicine or word in self.casing or word.partition("'")[0] in ("i", "ok")

    def _is_name(self, word: str, found: Collection[str]) -> bool:
        term = self.terms.get(_stem(word))
        return (
            word == PLACEHOLDER
            or _stem(word) in found
            or (term is not None and term.word_class is WordClass.NAME)
        )


def _masked(text: str, starts: set[int]) -> str:
    return TOKEN.sub(lambda token: PLACEHOLDER if token.start() in starts else token[0], text)


def _stem(word: str) -> str:
    return word.lower().removesuffix("'s")
