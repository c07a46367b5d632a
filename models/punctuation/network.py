"""A gated recurrent unit (Cho et al. 2014) that reads words, and a layer that judges the gap after each.

Every method takes one stream, or a batch of them along leading axes.
"""

from typing import NamedTuple

import numpy as np

AHEAD = 3  # words seen beyond a gap, at most
# The outputs are the log-odds that a sentence ends here, that it asks, and that it has a comma if it goes on.
OUTPUTS = 3
MARKS_BEFORE = {"": (0, 0), ",": (0, 1), ".": (1, 0), "?": (1, 0)}  # as inputs


class GruStep(NamedTuple):
    """The state after a word, and the values on the way to it, which learning needs."""

    state: np.ndarray
    reset: np.ndarray
    keep: np.ndarray
    recalled: np.ndarray
    proposal: np.ndarray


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

    def step(self, state: np.ndarray, drive: np.ndarray) -> GruStep:
        size = state.shape[-1]
        fed_back = state @ self.state_gates
        gates = sigmoid(drive[..., : 2 * size] + fed_back[..., : 2 * size])
        reset, keep, recalled = gates[..., :size], gates[..., size:], fed_back[..., 2 * size :]
        proposal = np.tanh(drive[..., 2 * size :] + reset * recalled)
        return GruStep(proposal + keep * (state - proposal), reset, keep, recalled, proposal)

    def activity(self, gap: np.ndarray) -> np.ndarray:
        """`gap` is the state, then the vectors of the next AHEAD words."""
        return np.maximum(gap @ self.hidden + self.hidden_bias, 0)

    def log_odds(self, activity: np.ndarray) -> np.ndarray:
        return activity @ self.output + self.output_bias


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)  # this form cannot overflow
