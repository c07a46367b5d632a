"""A small neural classifier, run from plain arrays."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax


class Perceptron(NamedTuple):
    """One hidden layer of rectifiers. The last row of each matrix is its bias."""

    hidden: np.ndarray
    output: np.ndarray

    @classmethod
    def of(cls, scaler: Any, classifier: Any) -> "Perceptron":
        """From scikit-learn's fitted StandardScaler and MLPClassifier, of three classes or more."""
        (first, second), (first_bias, second_bias) = classifier.coefs_, classifier.intercepts_
        first = first / scaler.scale_[:, None]
        layers = np.vstack([first, first_bias - scaler.mean_ @ first]), np.vstack([second, second_bias])
        return cls(*(each.astype(np.float32) for each in layers))

    @classmethod
    def mean_of(cls, members: Sequence["Perceptron"]) -> "Perceptron":
        """One wider perceptron, whose logits are the mean of theirs."""
        rows = [*(each.output[:-1] for each in members), sum(each.output[-1] for each in members)]
        return cls(np.hstack([each.hidden for each in members]), np.vstack(rows) / len(members))

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Perceptron":
        return cls(*(arrays[f"{name}_{field}"] for field in cls._fields))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}_{field}": array for field, array in self._asdict().items()}

    def log_probs(self, features: np.ndarray) -> np.ndarray:
        return log_softmax(affine(np.maximum(affine(features, self.hidden), 0), self.output), axis=-1)


def affine(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return features @ matrix[:-1] + matrix[-1]
