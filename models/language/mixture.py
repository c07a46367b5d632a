"""A linear mixture of word and class trigrams, and its file.

    P(word | history) = sum over components of weight * (P(word | history) + P(class | history) * share)

`share` is P(word | its class). A component gives nothing to a word or class that it does not list.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from models.arrays import save_arrays, stored_arrays
from models.files import SHIPPED
from models.language.classes import CLASS_TOKENS, Terms, WordClass
from models.language.kneser_ney import estimate
from models.language.lexicon import Lexicon
from models.language.trigram import Trigram

FORMAT = 2
SHIPPED_MIXTURE = SHIPPED / "language.npz"
BARE_CLASSES_WEIGHT = 0.01


@dataclass(frozen=True)
class Mixture:
    components: Sequence[Trigram]
    weights: np.ndarray
    member_counts: Mapping[str, int]  # how often the text had each word that a class stands for

    def joined_by(self, component: Trigram, weight: float) -> "Mixture":
        weights = np.append(self.weights * (1 - weight), weight)
        return replace(self, components=[*self.components, component], weights=weights)

    def knowing_classes(self) -> "Mixture":
        """Without a class trigram, a listed drug that the text never mentions could not be found."""
        if any(WordClass.MEDICINE.token in component.words for component in self.components):
            return self
        alone = estimate([[token] for token in CLASS_TOKENS], dict.fromkeys(CLASS_TOKENS, 1.0))
        return self.joined_by(alone, BARE_CLASSES_WEIGHT)

    def words_above(self, probability: float) -> set[str]:
        """The words that are at least this likely with no history."""
        totals: dict[str, float] = defaultdict(float)
        for weight, component in zip(self.weights, self.components, strict=True):
            probs = np.exp(component.orders[0].log_probs).tolist()
            for word, prob in zip(component.words, probs, strict=False):
                totals[word] += weight * prob
        return {word for word, total in totals.items() if total >= probability}

    def lexicon(self, terms: Terms) -> Lexicon:
        return Lexicon.of(self.components, terms, self.member_counts)

    def probabilities(self, sentences: Iterable[Sequence[str]], lexicon: Lexicon) -> np.ndarray:
        """The probability of each word and of each sentence's end."""
        text = lexicon.numbered(sentences)
        return self.weights @ [lexicon.probabilities(component, text) for component in self.components]

    def save(self, path: Path) -> None:
        arrays = {
            "weights": self.weights,
            "members": np.array(list(self.member_counts), str),
            "member_counts": np.array(list(self.member_counts.values()), np.int32),
        }
        for n, component in enumerate(self.components):
            arrays |= component.arrays(f"{n}_")
        save_arrays(path, FORMAT, arrays)

    @classmethod
    def load(cls, path: Path) -> "Mixture":
        with stored_arrays(path, "language model from `telecaption lm build`", [FORMAT]) as stored:
            components = [Trigram.from_arrays(stored, f"{n}_") for n in range(len(stored["weights"]))]
            counts = dict(zip(stored["members"].tolist(), stored["member_counts"].tolist(), strict=True))
            return cls(components, stored["weights"], counts)
