"""Scores whether a run of words is a misspelling of one listed term, such as a drug.

A *fit* is the log-odds that the audio is the term. The term must explain the audio and the sentence better
than the decoded words do, and better than an out-of-vocabulary (OOV) word. It must also beat every other
term on sound alone, so that one drug is never substituted for another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, inf, log

from daemon.asr.decoder.hypothesis import Rarity, WordHypothesis
from daemon.asr.decoder.look_ahead import LanguageScorer
from daemon.asr.decoder.prefixes import Prefixes
from models.language.classes import Terms, WordClass
from models.language.trigram import UNKNOWN
from models.medicines import medicines
from models.spelling.sound_alikes import SoundAlikes, sound_of

UNLISTED_MEDICINE, UNLISTED_OTHER = 0.05, 0.5  # how often a rare term is one that its class's list lacks
LIKE_A_TERM = 0.01  # how often any other unknown word sounds like a term
OUT_OF_PLACE = -11.0  # a log-probability
OVER_RIVAL = 3.0  # the log-odds by which a term must beat any other
LEAST_FIT = 3.0  # the fit that a term needs, however well it suits the sentence
LOOSEST_FIT, LOOSEST_COMMON_FIT, WIDE_LEAD = 2.0, -1.0, 8.0
LEAST_FIT_BESIDE_OOV = 12.0  # beside an unknown word, which may be the rest of a longer name


@dataclass(frozen=True)
class TermMatch:
    run: range  # indices of the words on the path
    term: str
    gain: float
    is_settled: bool
    fits: Mapping[str, float]


@dataclass(frozen=True)
class TermMatcher:
    pieces: Sequence[str]
    terms: Terms
    language: LanguageScorer
    sound_alikes: SoundAlikes
    prefixes: Prefixes

    def warm_up(self) -> None:
        """Compile the kernels now, and not at the first drug of a visit."""
        self.language.score(list(self.sound_alikes.fits({"asprin": 1.0})), after=[])

    def is_medicine(self, word: str) -> bool:
        return word in self.terms and self.terms[word].word_class is WordClass.MEDICINE

    def rarity(self, word: str, after: Sequence[str]) -> Rarity:
        if self.is_medicine(word):
            return Rarity.TERM
        if not self.language.knows(word):
            return Rarity.UNKNOWN
        return Rarity.OUT_OF_PLACE if self.language.score([word], after) < OUT_OF_PLACE else Rarity.USUAL

    def match(self, path: list[WordHypothesis], run: range, fits: Mapping[str, float]) -> TermMatch | None:
        """The best term for a run, if it beats the decoded words. `fits` holds the candidate terms."""
        texts = [hypothesis.text for hypothesis in path]
        before, following = texts[: run.start], texts[run.stop : run.stop + 1]
        scores = {term: fit + self.language.score([term, *following], before) for term, fit in fits.items()}
        term = max(scores, key=scores.__getitem__)
        gain = scores[term] - self._words_score(path[run.start : run.stop], before, following)
        if [term] == texts[run.start : run.stop] or gain < 0:
            return None
        is_beside_oov = not all(map(self.language.knows, [*before[-1:], *following]))
        fit, lead = fits[term], self.lead(term, fits)
        beats_oov = fit + self.language.score([term], before) > self._oov_score(term, before)
        is_plain = beats_oov and fit > (LEAST_FIT_BESIDE_OOV if is_beside_oov else LEAST_FIT)
        is_gibberish = any(each.rarity is Rarity.UNKNOWN for each in path[run.start : run.stop])
        is_better = is_gibberish and not is_beside_oov and self._is_likely_drug(term, fit, lead)
        return TermMatch(run, term, gain, (is_plain and lead > OVER_RIVAL) or is_better, fits)

    def lead(self, term: str, fits: Mapping[str, float]) -> float:
        """The log-odds by which the term beats its nearest rival, on sound alone."""
        return fits[term] - max((fits[other] for other in fits if self.are_rivals(term, other)), default=-inf)

    def _is_likely_drug(self, term: str, fit: float, lead: float) -> bool:
        """Whether the term is likely enough to be shown, marked, in place of a non-word."""
        least_fit = LOOSEST_COMMON_FIT if term in medicines() else LOOSEST_FIT
        return self.is_medicine(term) and fit > least_fit and lead > WIDE_LEAD

    def are_rivals(self, term: str, other: str) -> bool:
        """A medicine's rivals are other medicines. A plural, or another country's spelling, is no rival."""
        is_comparable = self.is_medicine(other) or not self.is_medicine(term)
        return is_comparable and sound_of(term) != sound_of(other)

    def _oov_score(self, term: str, before: list[str]) -> float:
        any_word = exp(self.language.score([UNKNOWN], before))
        of_its_class = exp(self.language.score([self.terms[term].word_class.token], before))
        unlisted = UNLISTED_MEDICINE if self.is_medicine(term) else UNLISTED_OTHER
        return log(LIKE_A_TERM * any_word + unlisted * of_its_class)

    def _words_score(self, words: list[WordHypothesis], before: list[str], following: list[str]) -> float:
        """The decoded words' score. Like a fit, it is relative to an OOV word with the same letters."""
        letters_score, texts = self.sound_alikes.mishearing.stranger_score, [word.text for word in words]
        spelt = sum(
            log(word.certainty)
            if self.language.knows(word.text)
            else log(LIKE_A_TERM) + letters_score(word.text)
            for word in words
        )
        return self.language.score([*texts, *following], before) + spelt - letters_score(" ".join(texts))
