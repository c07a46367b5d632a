"""The text half of punctuation: a GRU (Cho et al. 2014) reads words, and a layer scores each boundary."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

AHEAD = 3  # the most words of look-ahead beyond a boundary
# The outputs are the log-odds that a sentence ends here, that it is a question, and else of a comma.
OUTPUTS = 3
MARKS_BEFORE = {"": (0, 0), ",": (0, 1), ".": (1, 0), "?": (1, 0)}  # each mark's code as an input

PADDING = 0  # the row of a word that is still to come
ENDINGS = 256  # rows shared by unlisted words, by their last letters: "-olol" and "-itis" are nouns
ENDING_LETTERS = 3


class WordTable:
    """Gives any word, listed or not, a row of the embedding table."""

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

    def step(self, state: np.ndarray, row: int, marks: np.ndarray) -> np.ndarray:
        """The GRU's state after one more word."""
        inputs = self.table[row] @ self.word_gates + marks @ self.mark_gates + self.gate_bias
        recurrent, size = state @ self.state_gates, len(state)
        reset, update = sigmoid(inputs[: 2 * size] + recurrent[: 2 * size]).reshape(2, size)
        candidate = np.tanh(inputs[2 * size :] + reset * recurrent[2 * size :])
        return candidate + update * (state - candidate)

    def log_odds(self, state: np.ndarray, rows_ahead: list[int]) -> np.ndarray:
        boundary = np.concatenate([state, self.table[rows_ahead].ravel()])
        return np.maximum(boundary @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)  # this form cannot overflow


class Odds(NamedTuple):
    """The network's outputs, at a boundary between words."""

    ends: float
    asks: float
    comma: float


@dataclass(frozen=True)
class TextModel:
    """Runs the network a word at a time. The caller keeps the recurrent state."""

    lexicon: WordTable
    network: TextNetwork

    def read(self, state: np.ndarray, word: str, mark_before: str) -> np.ndarray:
        """The state after `word`."""
        marks = np.array(MARKS_BEFORE[mark_before], np.float32)
        return self.network.step(state, self.lexicon.row(word), marks)

    def odds(self, state: np.ndarray, coming: Sequence[str] = ()) -> Odds:
        rows = [*map(self.lexicon.row, coming), *[PADDING] * AHEAD][:AHEAD]
        return Odds(*self.network.log_odds(state, rows).tolist())

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "TextModel":
        network = TextNetwork(*(arrays[name].astype(np.float32) for name in TextNetwork._fields))
        return cls(WordTable(arrays["words"].tobytes().decode().split()), network)
