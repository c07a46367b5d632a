"""What the words alone say of the marks between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.punctuation.lexicon import UNHEARD, WordTable
from models.punctuation.network import AHEAD, MARKS_BEFORE, TextNetwork


class Odds(NamedTuple):
    """The network's outputs, at a boundary between words."""

    ends: float
    asks: float
    comma: float


@dataclass(frozen=True)
class Wording:
    """A state holds all that is remembered of the words that were read, in a fixed size."""

    lexicon: WordTable
    network: TextNetwork

    def read(self, state: np.ndarray, word: str, mark_before: str) -> np.ndarray:
        """The state after `word`."""
        marks = np.array(MARKS_BEFORE[mark_before], np.float32)
        return self.network.step(
            state, self.network.drive(self.network.table[self.lexicon.row(word)], marks)
        ).state

    def odds(self, state: np.ndarray, coming: Sequence[str] = ()) -> Odds:
        rows = [*map(self.lexicon.row, coming), *[UNHEARD] * AHEAD][:AHEAD]
        gap = np.concatenate([state, self.network.table[rows].ravel()])
        return Odds(*self.network.log_odds(self.network.activity(gap)).tolist())

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {name: array.astype(np.float16) for name, array in self.network._asdict().items()}
        return arrays | {"words": np.frombuffer(" ".join(self.lexicon.words).encode(), np.uint8)}

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "Wording":
        network = TextNetwork(*(arrays[name].astype(np.float32) for name in TextNetwork._fields))
        return cls(WordTable(arrays["words"].tobytes().decode().split()), network)
