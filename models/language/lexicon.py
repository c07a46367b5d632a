"""One numbering of the words of all a mixture's components, and each word's place in its class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.language.classes import CLASS_TOKENS, Terms, WordClass, single_words
from models.language.trigram import MARKERS, Trigram, numbered

NO_CLASS = ABSENT = -1
EVEN_SHARE = 0.5  # this share of a class's probability is spread evenly, whatever the text says
LOCAL_WORTH = 20  # the weight of a clinic's own term, where a shipped term has 1


@dataclass(frozen=True)
class Lexicon:
    """Words are numbered in sorted order. The class tokens follow them, and then the markers."""

    words: list[str]
    class_of: np.ndarray  # for each number, a place in CLASS_TOKENS or NO_CLASS
    shares: np.ndarray  # P(word | class)

    @classmethod
    def of(cls, components: Iterable[Trigram], terms: Terms, counts: Mapping[str, int]) -> "Lexicon":
        listed, stand_alone = set(single_words(terms)), set()
        for component in components:
            listed.update(component.words)
            if WordClass.MEDICINE.token in component.words:
                stand_alone.update(component.words)
        words = sorted(listed.difference(CLASS_TOKENS))
        class_of = np.full(len(words) + len(CLASS_TOKENS) + len(MARKERS), NO_CLASS)
        worth, seen, shares = np.zeros((3, len(class_of)))
        for n, word in enumerate(words):
            term = terms.get(word)
            if term and (word not in stand_alone or term.is_local or term.word_class is WordClass.NUMBER):
                class_of[n] = CLASS_TOKENS.index(term.word_class.token)
                worth[n], seen[n] = LOCAL_WORTH if term.is_local else 1, counts.get(word, 0)
        for each in range(len(CLASS_TOKENS)):
            members = class_of == each
            even = worth[members] / worth[members].sum()
            counted = (seen[members] + even) / (seen[members].sum() + 1)
            shares[members] = EVEN_SHARE * even + (1 - EVEN_SHARE) * counted
        return cls(words, class_of, shares)

    @property
    def tokens(self) -> list[str]:
        return [*self.words, *CLASS_TOKENS, *MARKERS]

    def numbered(self, sentences: Iterable[Sequence[str]]) -> np.ndarray:
        return numbered(sentences, [*self.words, *CLASS_TOKENS])

    def numbers_in(self, component: Trigram) -> np.ndarray:
        """The component's own number for each of the lexicon's tokens, or ABSENT."""
        number = {token: n for n, token in enumerate([*component.words, *MARKERS])}
        return np.array([number.get(token, ABSENT) for token in self.tokens])

    def stand_ins(self, is_listed: np.ndarray) -> np.ndarray:
        """What a component takes each word of a history for: itself, else its class, else unknown."""
        class_tokens, unknown = len(self.words) + self.class_of, len(self.words) + len(CLASS_TOKENS)
        by_class = np.where((self.class_of != NO_CLASS) & is_listed[class_tokens], class_tokens, unknown)
        return np.where(is_listed, np.arange(len(is_listed)), by_class)

    def probabilities(self, component: Trigram, text: np.ndarray) -> np.ndarray:
        """What one component gives to each word of a numbered text, and to each sentence's end."""
        own = self.numbers_in(component)
        history = own[self.stand_ins(own != ABSENT)][text]
        at = np.flatnonzero(text != len(own) - 1)  # a start is given, not predicted

        def of(tokens: np.ndarray) -> np.ndarray:
            scores = component.log_probs(history[at - 2], history[at - 1], own[tokens].clip(0))
            return np.where(own[tokens] == ABSENT, 0, np.exp(scores))

        return of(text[at]) + of(len(self.words) + self.class_of[text[at]]) * self.shares[text[at]]
