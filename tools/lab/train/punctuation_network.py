"""Trains the punctuation model's text network in PyTorch, by truncated back-propagation through time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.punctuation.network import AHEAD, OUTPUTS, PADDING, TextNetwork
from tools.lab.train.punctuation_data import Epoch

WORD_SIZE, STATE_SIZE, HIDDEN_SIZE = 64, 128, 160
STREAMS, STEPS = 64, 32
WORDS_AHEAD_SHARES = (0.3, 0.15, 0.3, 0.25)  # how often a boundary is scored with 0 to 3 words after it
EARLY_ASKS_WEIGHT = 0.1  # a sentence that is closed too early still needs the right mark
DROPOUT = 0.15
LEARNING_RATE, WEIGHT_DECAY = 0.006, 0.05


class Batch(NamedTuple):
    """The first two axes of each tensor are steps and streams. The comments give the last."""

    rows: Tensor  # the embedding rows of the word and of the AHEAD words after it
    marks: Tensor  # the mark before the word, coded as in MARKS_BEFORE
    targets: Tensor  # one for each output
    weights: Tensor  # the weight of each target in the loss


class TrainableNetwork(nn.Module):
    """TextNetwork in PyTorch. A constant input gives the GRU one bias, where PyTorch would give it two."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.table, self.dropout = nn.Embedding(rows, WORD_SIZE), nn.Dropout(DROPOUT)
        self.gru = nn.GRU(WORD_SIZE + 3, STATE_SIZE, bias=False)
        self.hidden = nn.Linear(STATE_SIZE + AHEAD * WORD_SIZE, HIDDEN_SIZE)
        self.output = nn.Linear(HIDDEN_SIZE, OUTPUTS)
        nn.init.normal_(self.table.weight, std=0.1)
        for weight in (*self.gru.parameters(), self.hidden.weight, self.output.weight):
            nn.init.kaiming_normal_(weight, nonlinearity="linear")
        marks_and_bias = nn.init.zeros_(self.gru.get_parameter("weight_ih_l0")[:, WORD_SIZE:])
        nn.init.ones_(marks_and_bias[STATE_SIZE : 2 * STATE_SIZE, -1])  # the update gate starts high

    def forward(self, rows: Tensor, marks: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        """The log-odds at the boundary after each word, and the last state."""
        vectors = self.dropout(self.table(rows))
        inputs = torch.cat([vectors[:, :, 0], marks, torch.ones_like(marks[..., :1])], dim=-1)
        states, last = self.gru(inputs, state)
        boundaries = torch.cat([states, vectors[:, :, 1:].flatten(2)], dim=-1)
        return self.output(self.hidden(boundaries).relu()), last.detach()

    def exported(self) -> TextNetwork:
        table, inputs, *rest = (weight.detach().numpy().T.copy() for weight in self.parameters())
        return TextNetwork(table.T.copy(), inputs[:WORD_SIZE], inputs[WORD_SIZE:-1], inputs[-1], *rest)


def learn(draw: Callable[[], Epoch], rows: int, epochs: int, rng: np.random.Generator) -> TextNetwork:
    torch.manual_seed(rng.integers(2**31))
    network = TrainableNetwork(rows)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), eps=1e-3, weight_decay=WEIGHT_DECAY
    )
    for epoch in range(epochs):
        state = None
        for progress, (words, marks, targets, weights) in _batches(draw(), rng):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (epoch + progress) / epochs)
            optimiser.zero_grad()
            odds, state = network(words, marks, state)
            loss = nn.functional.binary_cross_entropy_with_logits(odds, targets, weights, reduction="sum")
            torch.autograd.backward(loss)
            optimiser.step()
    return network.exported()


def _batches(text: Epoch, rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
    """Cuts the text into STREAMS parts that are read side by side. Each batch comes with the share done."""
    length = (len(text.rows) - AHEAD) // STREAMS
    offsets = np.arange(1 + AHEAD)
    targets = np.stack([text.ends, text.asks, text.commas], axis=-1)
    asks_weights = text.is_marked * np.where(text.ends, 1, EARLY_ASKS_WEIGHT)
    weights = np.stack([text.is_marked | ~text.ends, asks_weights, ~text.ends], axis=-1)
    for first in range(0, length - STEPS + 1, STEPS):
        places = first + np.arange(STEPS)[:, None] + length * np.arange(STREAMS)
        seen = rng.choice(offsets, (STEPS, STREAMS, 1), p=WORDS_AHEAD_SHARES)
        rows = np.where(offsets <= seen, text.rows[places[..., None] + offsets], PADDING)
        floats = (torch.tensor(each[places]).float() for each in (text.marks, targets, weights))
        yield first / length, Batch(torch.tensor(rows), *floats)
