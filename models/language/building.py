"""Estimates word, class and ICOW mixtures, and compares them by ten-fold validation (Zhao, 3.3)."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from wordfreq import get_frequency_dict

from models.language.classes import CLASS_TOKENS, Terms, WordClass, with_classes
from models.language.english import general_english
from models.language.kneser_ney import estimate
from models.language.lexicon import Lexicon
from models.language.mixture import Mixture
from models.language.sources import FOLDS, Source
from models.language.text import READ_ALOUD, WORD
from models.language.trigram import Trigram
from models.language.weights import by_em, by_forward_selection, perplexity

METHODS = {"forward selection": by_forward_selection, "EM": by_em}
ENOUGH = 20  # a term that the dialogues have this often is better predicted as itself than by its class
ALWAYS_BY_CLASS = (WordClass.MEDICINE, WordClass.NAME)

SIZE = 50_000
RARE, RAREST = 1e-7, 1e-8  # wordfreq lists nothing below RAREST


class MixtureKind(StrEnum):
    """Which components are class trigrams. General English is a word trigram in all three."""

    WORD = "word"
    CLASS = "class"
    ICOW = "ICOW"  # in-domain class, out-of-domain word

    def has_classes_for(self, source: Source) -> bool:
        return self is MixtureKind.CLASS or (self is MixtureKind.ICOW and source.is_in_domain)


@dataclass(frozen=True)
class Trial:
    kind: MixtureKind
    method: str
    perplexity: float
    weights: np.ndarray  # a weight for each source, then one for general English


class Builder:
    def __init__(self, sources: list[Source], terms: Terms) -> None:
        self._sources, self._terms = sources, terms
        self._vocabulary = choose_vocabulary((each for source in sources for each in source.sentences), terms)
        self._english = general_english(self._vocabulary)
        counts = _count(each for source in sources if source.is_in_domain for each in source.sentences)
        self._token_of = {
            word: term.word_class.token
            for word, term in terms.items()
            if term.word_class in ALWAYS_BY_CLASS or counts[word] < ENOUGH
        }

    def held_out(self, fold: int) -> dict[MixtureKind, np.ndarray]:
        """What each component, estimated without a fold, gives to each of the doctors' words in it."""
        texts = [source.outside(source.fold(fold)) for source in self._sources]
        words, classes = ([self._estimate(text, by_class) for text in texts] for by_class in (False, True))
        lexicon = Lexicon.of([*classes, self._english], self._terms, self._member_counts(texts))
        said = lexicon.numbered(
            each
            for source in self._sources
            if source.is_in_domain
            for each in source.doctors(source.fold(fold))
        )
        by_word, by_class, [english] = (
            [lexicon.probabilities(each, said) for each in trigrams]
            for trigrams in (words, classes, [self._english])
        )
        choices = list(zip(self._sources, by_word, by_class, strict=True))
        return {
            kind: np.array([*(c if kind.has_classes_for(source) else w for source, w, c in choices), english])
            for kind in MixtureKind
        }

    def mixture(self, trial: Trial) -> Mixture:
        components = [
            self._estimate(each.sentences, trial.kind.has_classes_for(each)) for each in self._sources
        ]
        counts = self._member_counts([source.sentences for source in self._sources])
        return Mixture([*components, self._english], trial.weights, counts).knowing_classes()

    def _estimate(self, sentences: list[list[str]], by_class: bool) -> Trigram:
        if by_class:
            sentences = with_classes(sentences, self._token_of)
        known = [word for word in _count(sentences) if word in self._vocabulary]
        return estimate(sentences, dict.fromkeys([*known, *(CLASS_TOKENS if by_class else ["the"])], 1.0))

    def _member_counts(self, texts: list[list[list[str]]]) -> Mapping[str, int]:
        counts = _count(sentence for text in texts for sentence in text)
        numbers = {word for word, term in self._terms.items() if term.word_class is WordClass.NUMBER}
        return {word: counts[word] for word in sorted(counts) if word in self._token_of or word in numbers}


def _count(sentences: Iterable[list[str]]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in sentence)


def compare(builder: Builder, on_step: Callable[[], None]) -> list[Trial]:
    """Each fold is scored with components and weights that never saw it. Takes STEPS steps."""
    folds = []
    for fold in range(FOLDS):
        folds.append(builder.held_out(fold))
        on_step()
    trials = []
    for kind in MixtureKind:
        parts = [fold[kind] for fold in folds if fold[kind].size]
        for method, weigh in METHODS.items():
            others = (parts[:n] + parts[n + 1 :] or parts for n in range(len(parts)))
            mixed = [weigh(np.hstack(rest)) @ part for part, rest in zip(parts, others, strict=True)]
            trials.append(Trial(kind, method, perplexity(np.concatenate(mixed)), weigh(np.hstack(parts))))
            on_step()
    return trials


STEPS = FOLDS + len(MixtureKind) * len(METHODS)


def choose_vocabulary(sentences: Iterable[list[str]], terms: Terms) -> dict[str, float]:
    """The text's words and the terms, filled out with common English, each with its prior weight."""
    english = get_frequency_dict("en", wordlist="large")  # commonest first
    counts = Counter(word for sentence in sentences for word in sentence)
    medicines = [word for word, term in terms.items() if term.word_class is WordClass.MEDICINE]

    def is_typo(word: str) -> bool:
        """Whether a word occurs once and is not English, or is rare and a letter away from a drug."""
        if word not in english and counts[word] == 1:
            return True
        is_rare = english.get(word, 0) < RARE
        return is_rare and bool(
            process.extractOne(word, medicines, scorer=Levenshtein.distance, score_cutoff=1)
        )

    chosen = {word for word in counts if not is_typo(word)}.union(terms)
    for word in english:
        if len(chosen) >= SIZE:
            break
        if WORD.fullmatch(word) and word not in READ_ALOUD:
            chosen.add(word)
    # The root favours rare words: common ones already have their share from the text.
    return {word: english.get(word, RAREST) ** 0.5 for word in chosen}
