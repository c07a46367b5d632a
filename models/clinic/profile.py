"""One doctor's way of speaking: a trigram that joins the mixture (Zhao, 4; Gur, 4.3)."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.arrays import save_arrays, stored_arrays
from models.language.mixture import Mixture
from models.language.trigram import Trigram

FORMAT = 1
NOT_FOR_OTHERS = 0o640  # a profile holds three-word runs of the doctor's speech


@dataclass(frozen=True)
class Profile:
    trigram: Trigram
    weight: float
    fingerprints: np.ndarray  # hashes of the training sentences, so that none is used as a test

    def applied_to(self, mixture: Mixture) -> Mixture:
        return mixture.joined_by(self.trigram, self.weight)

    def save(self, path: Path) -> None:
        arrays = {"weight": np.array(self.weight), "fingerprints": self.fingerprints}
        save_arrays(path, FORMAT, arrays | self.trigram.arrays(), NOT_FOR_OTHERS)

    @classmethod
    def load(cls, path: Path) -> "Profile":
        with stored_arrays(path, "profile", [FORMAT]) as stored:
            return cls(Trigram.from_arrays(stored), float(stored["weight"]), stored["fingerprints"])


def fingerprints_of(sentences: Sequence[list[str]]) -> np.ndarray:
    return np.array([zlib.crc32(" ".join(sentence).encode()) for sentence in sentences], np.uint32)
