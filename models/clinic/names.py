"""Keeps people's names out of a profile, where they could surface in another patient's captions.

A word is kept only if it is common in the shipped model or is a listed term, which leaves the names that are
also ordinary words, like Baker or Hope. Those are told by their capitals and by the words around them,
and the likeliest of them are never kept, since nothing tells them in "okay summer let's see".
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from models.language.classes import Terms, WordClass
from models.language.documents import Line
from models.language.text import plain_letters, spoken_words

NAME, PLACEHOLDER = WordClass.NAME.token, "qqname"
TOKEN = re.compile(r"(?<![\w'])[^\W\d_]+(?:'[^\W\d_]+)*|(?<=\W')[^\W\d_]+")
EMAIL = re.compile(r"(?<!\S)[^\s@]+@\S+")
TITLES = "mr mrs ms mx miss mister missus dr".split()
TITLE = re.compile(rf"\b(({'|'.join(TITLES)})\.?|name(:| is|'s)|named|patient:|pt:|re:)\s*$", re.IGNORECASE)
TO_MISS = re.compile(r"(n't|\b(not|never|ever|i|you)) miss $", re.IGNORECASE)
AGE = re.compile(r"( \w+)?(,| is) an? (\w+ )?\d+[- ]?(year|y/?o)", re.IGNORECASE)
GREETING = re.compile(
    r"\b(hi|hey|hello|dear|bye|goodbye|thanks|good \w+ing|call me|meet you)[\s,]*$", re.IGNORECASE
)
SENTENCE_START = re.compile(r"(^|[.?!:])\W*$")
ANYONE = "patient pt male female man woman gentleman lady child".split()  # who else "is a 45-year-old"
REACH = 20  # characters before a word in which a cue can stand
ALSO_NAMES = frozenset(  # model-labelled
    """
    april art august baker ball banks bath bear bell best bill bird black book bridge brown bud buddy
    burns bush camp candy chance chase cherry chip church coffee cook cope cross crystal dawn dean
    diamond dot drew duke east english farmer field fields fish fisher flowers foster frank french
    garden gates gene glass gold golden grace gray green grey guy hall hill honey hood hope house hunt
    hunter jack judge june justice key king lake lane law love lucky major mark max miles moon moody
    moss nick north page park pool power price rain ray rice rich river rivers rob rock rose rush rusty
    shepherd sky smart snow spring star steel stone storm street strong summer sunny temple walker wall
    walls ward waters weeks west white wild winter wise wood woods young
    """.split()
)


@dataclass(frozen=True)
class Scrubber:
    terms: Terms
    casing: Mapping[str, str]
    commonest: Collection[str]  # words like "will", which are no name unless they are written as one

    def doctors_sentences(self, lines: Sequence[Line]) -> list[list[str]]:
        """The doctor's lines as spoken words, with a token for each name. Other lines help to find names."""
        texts = [EMAIL.sub(PLACEHOLDER, plain_letters(line.text)) for line in lines]
        texts = [text.lower() if text.isupper() else text for text in texts]
        in_lower_case = {word for text in texts for word in TOKEN.findall(text) if word.islower()}
        found = [list(self._names_in(text, above, in_lower_case)) for above, text in pairwise(["", *texts])]
        everywhere = {_stem(name[0]) for names in found for name, is_sure in names if is_sure}
        everywhere.update(word for line in lines for word in TOKEN.findall(plain_letters(line.name)))
        everywhere.difference_update(self.commonest)
        sentences = []
        for line, text, names in zip(lines, texts, found, strict=True):
            if not line.is_patients:
                words = spoken_words(_masked(text, {name.start() for name, _ in names}))
                sentences.append([NAME if self._is_name(word, everywhere) else word for word in words])
        return list(filter(None, sentences))

    def _names_in(
        self, text: str, above: str, in_lower_case: set[str]
    ) -> Iterator[tuple[re.Match[str], bool]]:
        """Each likely name, and whether it is a sure one."""
        name_end, name_has_capital = -2, False
        for token in TOKEN.finditer(text):
            word, before = _stem(token[0]), text[max(0, token.start() - REACH) : token.start()]
            has_capital, is_plain = token[0][0].isupper(), word not in self.commonest
            # After "Mr. Lee", a surname would have a capital too.
            follows_name = token.start() == name_end + 1 and (
                has_capital or (is_plain and not name_has_capital)
            )
            cue = before or above[-REACH:]  # a line may wrap after "Mrs."
            is_titled = TITLE.search(cue) and (has_capital or not TO_MISS.search(cue))
            has_age = word not in ANYONE and AGE.match(text, token.end())
            is_introduced = is_plain and (has_age or GREETING.search(before))
            is_cued = is_titled or follows_name or is_introduced
            has_odd_capital = has_capital and not self._expects_capital(word)
            may_be_a_start = SENTENCE_START.search(before) and (word in in_lower_case or not is_plain)
            if word in TITLES:
                continue
            if is_cued or self._is_name(word, ()):
                name_end, name_has_capital = token.start() + len(word), has_capital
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
