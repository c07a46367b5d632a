"""One doctor's way of speaking: their wording and their voice (Zhao, 3.2 and 4; Gur, 4.3)."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from models.acoustic.adapter import Adapter, as_arrays, from_arrays
from models.arrays import save_arrays, stored_arrays
from models.language.mixture import Mixture
from models.language.trigram import Trigram

FORMATS = 1, 2  # the first always has wording, and never an adapter
NOT_FOR_OTHERS = 0o640  # a profile holds three-word runs of the doctor's speech


@dataclass(frozen=True)
class Wording:
    """A trigram that joins the mixture."""

    trigram: Trigram
    weight: float
    fingerprints: np.ndarray  # hashes of the training sentences, so that none is used as a test

    def applied_to(self, mixture: Mixture) -> Mixture:
        return mixture.joined_by(self.trigram, self.weight)


@dataclass(frozen=True)
class Profile:
    wording: Wording | None = None
    adapter: Adapter = field(default_factory=dict)  # it goes on top of the shipped one

    def save(self, path: Path) -> None:
        arrays = as_arrays(self.adapter)
        if wording := self.wording:
            arrays |= {"weight": np.array(wording.weight), "fingerprints": wording.fingerprints}
            arrays |= wording.trigram.arrays()
        save_arrays(path, FORMATS[-1], arrays, NOT_FOR_OTHERS)

    @classmethod
    def load(cls, path: Path) -> "Profile":
        with stored_arrays(path, "profile", FORMATS) as stored:
            adapter = from_arrays(stored)
            if adapter and "weight" not in stored:
                return cls(adapter=adapter)
            trigram = Trigram.from_arrays(stored)
            return cls(Wording(trigram, float(stored["weight"]), stored["fingerprints"]), adapter)

    @classmethod
    def load_or_empty(cls, path: Path) -> "Profile":
        return cls.load(path) if path.exists() else cls()


def fingerprints_of(sentences: Sequence[list[str]]) -> np.ndarray:
    return np.array([zlib.crc32(" ".join(sentence).encode()) for sentence in sentences], np.uint32)
