"""Tells English from other languages, and speech from noise, by the encoder's state in each frame."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from models.acoustic.shape import KIND_STATES
from models.arrays import stored_arrays
from models.files import SHIPPED
from models.perceptron import Perceptron

FORMAT = 1
SHIPPED_SOUND_KINDS = SHIPPED / "sound_kinds.npz"


class SoundKind(IntEnum):
    SILENCE = 0
    ENGLISH = 1
    FOREIGN = 2
    HESITATION = 3
    NOISE = 4


def features_of(states: np.ndarray) -> np.ndarray:
    return states[:, KIND_STATES].reshape(len(states), -1).astype(np.float32)


@dataclass(frozen=True)
class SoundClassifier:
    perceptron: Perceptron

    def chances(self, states: np.ndarray) -> np.ndarray:
        """The probability of each SoundKind, with a row for each frame."""
        return np.exp(self.perceptron.log_probs(features_of(states)))

    @classmethod
    def load(cls, path: Path = SHIPPED_SOUND_KINDS) -> "SoundClassifier":
        with stored_arrays(path, "sound classifier", [FORMAT]) as stored:
            return cls(Perceptron.stored(stored, "frames"))
