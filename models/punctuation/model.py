"""The punctuation model, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.files import SHIPPED, save_arrays, stored_arrays
from models.punctuation.lexicon import UNHEARD, Lexicon
from models.punctuation.network import AHEAD, ASKS, ENDS, Network, sigmoid
from models.punctuation.rhythm import Rhythm

FORMAT = 1
SHIPPED_PUNCTUATION = SHIPPED / "punctuation.npz"


class Odds(NamedTuple):
    """Log-odds at a gap between words, from the words alone."""

    ends: float
    asks: float


@dataclass(frozen=True)
class Wording:
    """What the words say. A state holds all that is remembered of those read, in a fixed size."""

    lexicon: Lexicon
    network: Network

    def read(self, state: np.ndarray, word: str, *, opens: bool) -> np.ndarray:
        """The state after `word`, which `opens` a sentence if a mark was put before it."""
        drive = self.network.drive(self.network.table[self.lexicon.row(word)], np.array(opens))
        return self.network.step(state, drive).state

    def odds(self, state: np.ndarray, coming: Sequence[str] = ()) -> Odds:
        rows = [*map(self.lexicon.row, coming), *[UNHEARD] * AHEAD][:AHEAD]
        gap = np.concatenate([state, self.network.table[rows].ravel()])
        log_odds = self.network.log_odds(self.network.activity(gap))
        return Odds(float(log_odds[ENDS]), float(log_odds[ASKS]))


@dataclass(frozen=True)
class Punctuation:
    """Text has no times, so a logistic regression weighs its verdict against the evidence of a pause."""

    wording: Wording
    usual_rhythm: np.ndarray
    weights: np.ndarray  # of a constant, the words' log-odds and the usual rhythm's evidence

    def rhythm(self) -> Rhythm:
        """For a speaker not yet heard."""
        return Rhythm(self.usual_rhythm, usual_weight=float(self.weights[2]))

    def chance_of_end(self, odds: Odds, evidence: float) -> float:
        """`evidence` comes from a `rhythm()`, which has weighted it."""
        return float(sigmoid(self.weights[:2] @ (1, odds.ends) + evidence))

    def save(self, path: Path) -> None:
        arrays = {name: array.astype(np.float16) for name, array in self.wording.network._asdict().items()}
        arrays |= {
            "words": np.frombuffer(" ".join(self.wording.lexicon.words).encode(), np.uint8),
            "usual_rhythm": self.usual_rhythm,
            "weights": self.weights,
        }
        save_arrays(path, FORMAT, arrays)

    @classmethod
    def load(cls, path: Path) -> "Punctuation":
        with stored_arrays(path, "punctuation model", [FORMAT]) as stored:
            lexicon = Lexicon(stored["words"].tobytes().decode().split())
            network = Network(*(stored[name].astype(np.float32) for name in Network._fields))
            return cls(Wording(lexicon, network), stored["usual_rhythm"], stored["weights"])

    @classmethod
    def shipped(cls) -> "Punctuation":
        return cls.load(SHIPPED_PUNCTUATION)
