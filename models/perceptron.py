"""A small neural classifier, run from plain arrays."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax


class Perceptron(NamedTuple):
    """A perceptron with one hidden layer of ReLUs. The last row of each matrix is its bias."""

    hidden: np.ndarray
    output: np.ndarray

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Perceptron":
        return cls(*(arrays[f"{name}_{field}"] for field in cls._fields))

    def log_probs(self, features: np.ndarray) -> np.ndarray:
        return log_softmax(affine(np.maximum(affine(features, self.hidden), 0), self.output), axis=-1)


def affine(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return features @ matrix[:-1] + matrix[-1]
