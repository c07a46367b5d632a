"""A gated recurrent unit (Cho et al. 2014) that reads words, and a layer that judges the gap after each.

Every method takes one stream, or a batch of them along leading axes.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

AHEAD = 3  # words seen beyond a gap, at most
# The outputs are the log-odds that a sentence ends here, that it asks, and that it has a comma if it goes on.
OUTPUTS = 3
MARKS_BEFORE = {"": (0, 0), ",": (0, 1), ".": (1, 0), "?": (1, 0)}  # as inputs

UNHEARD = 0  # the row of a word that is still to come
ENDINGS = 256  # rows shared by unlisted words, by their last letters: "-olol" and "-itis" are nouns
ENDING_LETTERS = 3


class WordTable:
    """Any word has a row, listed or not."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self._rows = {word: row for row, word in enumerate(self.words, 1 + ENDINGS)}

    def __len__(self) -> int:
        return 1 + ENDINGS + len(self.words)

    def row(self, word: str) -> int:
        return self._rows.get(word) or 1 + zlib.crc32(word[-ENDING_LETTERS:].encode()) % ENDINGS


class TextNetwork(NamedTuple):
    table: np.ndarray  # a vector for each row of the lexicon
    word_gates: np.ndarray
    mark_gates: np.ndarray  # added for a word that follows a sentence's end, or a comma
    gate_bias: np.ndarray
    state_gates: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def blank_state(self) -> np.ndarray:
        return np.zeros(len(self.state_gates), self.state_gates.dtype)

    def drive(self, vectors: np.ndarray, marks: np.ndarray) -> np.ndarray:
        """What words give to the gates, whatever the state."""
        return vectors @ self.word_gates + marks @ self.mark_gates + self.gate_bias

    def step(self, state: np.ndarray, drive: np.ndarray) -> np.ndarray:
        size = state.shape[-1]
        fed_back = state @ self.state_gates
        gates = sigmoid(drive[..., : 2 * size] + fed_back[..., : 2 * size])
        reset, keep, recalled = gates[..., :size], gates[..., size:], fed_back[..., 2 * size :]
        proposal = np.tanh(drive[..., 2 * size :] + reset * recalled)
        return proposal + keep * (state - proposal)

    def activity(self, gap: np.ndarray) -> np.ndarray:
        """`gap` is the state, then the vectors of the next AHEAD words."""
        return np.maximum(gap @ self.hidden + self.hidden_bias, 0)

    def log_odds(self, activity: np.ndarray) -> np.ndarray:
        return activity @ self.output + self.output_bias


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)  # this form cannot overflow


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
        return self.network.step(state, self.network.drive(self.network.table[self.lexicon.row(word)], marks))

    def odds(self, state: np.ndarray, coming: Sequence[str] = ()) -> Odds:
        rows = [*map(self.lexicon.row, coming), *[UNHEARD] * AHEAD][:AHEAD]
        gap = np.concatenate([state, self.network.table[rows].ravel()])
        return Odds(*self.network.log_odds(self.network.activity(gap)).tolist())

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "Wording":
        network = TextNetwork(*(arrays[name].astype(np.float32) for name in TextNetwork._fields))
        return cls(WordTable(arrays["words"].tobytes().decode().split()), network)
