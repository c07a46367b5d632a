"""Finds the listed terms that some spellings by ear could stand for."""

import re
from collections.abc import Mapping

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from models.language.classes import Terms, WordClass, single_words
from models.spelling.edits import padded
from models.spelling.mishearing import LetterConfusions

SHORTEST = 5  # letters; a shorter term sounds like too much else
SHORTLIST, FINALISTS = 40, 8
HOPELESS = -6  # if the likeliest spelling fits no term this well, the others will not either
FIRMNESS = 6  # a word that the model spells without wavering is more often one that it knows
SAME_SOUND = (("ph", "f"), ("y", "i"), ("[ao]e", "e"), (r"(.)\1", r"\1"), ("e?s?$", ""))
NEAR_SOUND = str.maketrans("eiouycqgzxdbvm", "aaaaakkksstpfn", " 'h")


def sound_of(word: str) -> str:
    """A key that a plural shares, and two spellings of one name, such as cephalexin and cefalexin."""
    for letters, sound in SAME_SOUND:
        word = re.sub(letters, sound, word)
    return word


def _outline(spelling: str) -> str:
    """The letters, then their phonetic classes, so that a near sound counts as half a match."""
    return spelling.replace(" ", "") + spelling.replace("ph", "f").translate(NEAR_SOUND).upper()


class SoundAlikes:
    def __init__(self, terms: Terms, mishearing: LetterConfusions) -> None:
        self.mishearing = mishearing
        entries = [
            (word, spelling)
            for word, term in single_words(terms).items()
            if term.is_local
            or (len(word) >= SHORTEST and term.word_class not in (WordClass.NAME, WordClass.NUMBER))
            for spelling in (word, *term.sounds_like)
        ]
        self._words = [word for word, _ in entries]
        self._spellings = [spelling.replace(" ", "") for _, spelling in entries]
        self._outlines = [_outline(spelling) for _, spelling in entries]
        self._letters = [padded(spelling) for _, spelling in entries]
        self._taught = {each.replace(" ", "") for term in terms.values() for each in term.sounds_like}

    def is_taught(self, spelling: str) -> bool:
        """Whether a clinic has said that one of its terms sounds like this."""
        return spelling.replace(" ", "") in self._taught

    def fits(self, spellings: Mapping[str, float]) -> dict[str, float]:
        """For each of the nearest terms, its log-likelihood ratio against an unlisted word.

        `spellings` gives the probability of each, likeliest first.
        """
        likeliest = next(iter(spellings))
        near = process.extract(
            _outline(likeliest), self._outlines, scorer=Indel.normalized_similarity, limit=SHORTLIST
        )
        entries = np.array([entry for *_, entry in near], int)
        fits = self._fits(likeliest, entries)
        if not (fits > HOPELESS).any():
            return {}
        entries = entries[np.argsort(-fits)[:FINALISTS]]
        fits = np.sum([prob * self._fits(each, entries) for each, prob in spellings.items()], axis=0)
        if " " not in likeliest:
            fits -= [FIRMNESS * spellings[likeliest] * (self._spellings[n] != likeliest) for n in entries]
        return {self._words[entries[n]]: float(fits[n]) for n in np.argsort(fits)}  # a word's best comes last

    def _fits(self, spelling: str, entries: np.ndarray) -> np.ndarray:
        scores = self.mishearing.scores(spelling, [self._letters[entry] for entry in entries])
        return np.array(scores) - self.mishearing.stranger_score(spelling)
