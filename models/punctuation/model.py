"""The punctuation model, and its file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.arrays import stored_arrays
from models.files import SHIPPED
from models.perceptron import Perceptron, affine
from models.punctuation.context import Cues
from models.punctuation.network import TextModel

FORMAT = 2
SHIPPED_PUNCTUATION = SHIPPED / "punctuation.npz"
OUTCOMES = ("", ",", ".", "?")


@dataclass(frozen=True)
class Tagger:
    """A linear probe scores each outcome from the encoder's states. A perceptron adds the cues."""

    probe: np.ndarray
    perceptron: Perceptron

    def chances(self, cues: Cues, states: np.ndarray | None) -> dict[str, float]:
        scores = None if states is None else affine(states.ravel(), self.probe)
        chances = np.exp(self.perceptron.log_probs(features_of(cues, scores)))
        return dict(zip(OUTCOMES, chances.tolist(), strict=True))

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Tagger":
        return cls(arrays[f"{name}_probe"], Perceptron.stored(arrays, name))


def features_of(cues: Cues, scores: np.ndarray | None) -> np.ndarray:
    """`scores` are the probe's, or None for words that come without their sound."""
    heard = np.zeros(1 + len(OUTCOMES)) if scores is None else np.append(scores, 1)
    return np.concatenate([cues, heard], dtype=np.float32)


@dataclass(frozen=True)
class Punctuation:
    text_model: TextModel
    before_word: Tagger
    in_silence: Tagger  # used when no word has followed yet

    @classmethod
    def load(cls, path: Path) -> "Punctuation":
        with stored_arrays(path, "punctuation model", [FORMAT]) as stored:
            return cls(
                TextModel.of(stored),
                Tagger.stored(stored, "before_word"),
                Tagger.stored(stored, "in_silence"),
            )

    @classmethod
    def shipped(cls) -> "Punctuation":
        return cls.load(SHIPPED_PUNCTUATION)
