"""Tells which words may be only the start of a longer one, as "any" is of "anybody"."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import exp

from daemon.asr.decoder.look_ahead import LanguageScorer
from models.acoustic.pieces import encode_words

LONGER_WORDS, MOST_LONGER = 4000, 12  # in all, and for each prefix
PARTS = 50  # the commonest words, of which two may be heard as one
LIKELY = 0.01  # the odds of the longer words against the prefix


class Prefixes:
    """Only a word's first pieces count: the model gives "the" and "they" a piece each, so neither grows."""

    def __init__(self, language: LanguageScorer, pieces: Sequence[str]) -> None:
        self._language, self._longer = language, defaultdict[str, list[str]](list)
        numbers = {piece: n for n, piece in enumerate(pieces)}
        commonest = language.commonest(LONGER_WORDS)
        # "Into" may yet turn out to be the start of "in today".
        self._compounds = set(filter(language.knows, map("".join, product(commonest[:PARTS], repeat=2))))
        for word in commonest:
            prefix = ""
            for number in encode_words([word], numbers)[:-1]:
                prefix += pieces[number]
                if language.knows(prefix[1:]) and len(self._longer[prefix[1:]]) < MOST_LONGER:
                    self._longer[prefix[1:]].append(word)

    def may_grow(self, word: str, after: Sequence[str]) -> bool:
        longer = sum(exp(self._language.score([each], after)) for each in self._longer.get(word, ()))
        return word in self._compounds or longer > LIKELY * exp(self._language.score([word], after))
