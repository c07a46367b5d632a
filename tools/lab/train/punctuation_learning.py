"""Fits the network: truncated back-propagation through time, with Adam (Kingma and Ba 2015)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from models.punctuation.lexicon import UNHEARD
from models.punctuation.network import AHEAD, OUTPUTS, GruStep, TextNetwork, sigmoid
from tools.lab.train.punctuation_lessons import Lesson

WORD_SIZE, STATE_SIZE, HIDDEN_SIZE = 64, 128, 160
STREAMS, STEPS = 64, 32
WORDS_AHEAD_SHARES = (0.3, 0.15, 0.3, 0.25)  # how often a gap is judged with 0, 1, 2 and 3 words beyond it
EARLY_ASKS_WEIGHT = 0.1  # a sentence that is closed too early still needs the right mark
DROPOUT = 0.15
RATE, DECAY = 0.006, 0.05


class Batch(NamedTuple):
    """Each array is steps by streams, and then as noted."""

    rows: np.ndarray  # the word, then the AHEAD words after it
    dropout: np.ndarray  # a factor for each number of those words' vectors
    marks: np.ndarray  # as in MARKS_BEFORE
    targets: np.ndarray  # for each output
    weights: np.ndarray  # of the targets in the loss


def learn(draw: Callable[[], Lesson], rows: int, passes: int, rng: np.random.Generator) -> TextNetwork:
    network = untrained(rows, rng)
    optimiser = _Adam(network)
    for done in range(passes):
        state = np.tile(network.blank_state(), (STREAMS, 1))
        for progress, batch in _batches(draw(), rng):
            slopes, state = gradient(network, state, batch)
            optimiser.descend(slopes, RATE * (1 - (done + progress) / passes))
    return network


def untrained(rows: int, rng: np.random.Generator) -> TextNetwork:
    def layer(inputs: int, outputs: int) -> np.ndarray:
        return rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)

    return TextNetwork(
        table=rng.normal(0, 0.1, (rows, WORD_SIZE)).astype(np.float32),
        word_gates=layer(WORD_SIZE, 3 * STATE_SIZE),
        mark_gates=np.zeros((2, 3 * STATE_SIZE), np.float32),
        gate_bias=np.repeat(np.array([0, 1, 0], np.float32), STATE_SIZE),  # it starts by remembering
        state_gates=layer(STATE_SIZE, 3 * STATE_SIZE),
        hidden=layer(STATE_SIZE + AHEAD * WORD_SIZE, HIDDEN_SIZE),
        hidden_bias=np.zeros(HIDDEN_SIZE, np.float32),
        output=layer(HIDDEN_SIZE, OUTPUTS),
        output_bias=np.zeros(OUTPUTS, np.float32),
    )


def gradient(network: TextNetwork, state: np.ndarray, batch: Batch) -> tuple[TextNetwork, np.ndarray]:
    """The slope of the weighted cross-entropy for every weight, and the state after the batch."""
    vectors = network.table[batch.rows] * batch.dropout
    words, ahead = _flat(vectors[:, :, 0]), _flat(vectors[:, :, 1:])
    states, steps = [state], []
    for drive in network.drive(words, _flat(batch.marks)).reshape(*batch.marks.shape[:2], -1):
        steps.append(network.step(states[-1], drive))
        states.append(steps[-1].state)
    history = np.stack(states)
    gaps = np.hstack([_flat(history[1:]), ahead])
    activity = network.activity(gaps)

    d_odds = (sigmoid(network.log_odds(activity)) - _flat(batch.targets)) * _flat(batch.weights)
    d_activity = (d_odds @ network.output.T) * (activity > 0)
    d_states, d_ahead = np.hsplit(d_activity @ network.hidden.T, [STATE_SIZE])
    d_drives, d_fed_back = _through_time(network, history, steps, d_states.reshape(history[1:].shape))
    d_vectors = np.hstack([d_drives @ network.word_gates.T, d_ahead]) * _flat(batch.dropout)
    cells = batch.rows[..., None] * WORD_SIZE + np.arange(WORD_SIZE)
    d_table = np.bincount(cells.ravel(), d_vectors.ravel(), network.table.size)
    slopes = TextNetwork(
        table=d_table.reshape(network.table.shape).astype(network.table.dtype),
        word_gates=words.T @ d_drives,
        mark_gates=_flat(batch.marks).T @ d_drives,
        gate_bias=d_drives.sum(axis=0),
        state_gates=_flat(history[:-1]).T @ d_fed_back,
        hidden=gaps.T @ d_activity,
        hidden_bias=d_activity.sum(axis=0),
        output=activity.T @ d_odds,
        output_bias=d_odds.sum(axis=0),
    )
    return slopes, states[-1]


def _through_time(
    network: TextNetwork, history: np.ndarray, steps: list[GruStep], d_states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes for what the words, and what the states before them, gave to the gates."""
    d_drives, d_fed_back = [], []
    d_later = np.zeros_like(history[0])
    backwards = np.ascontiguousarray(network.state_gates.T)
    for n in reversed(range(len(steps))):
        _, reset, keep, recalled, proposal = steps[n]
        d_state = d_states[n] + d_later
        d_proposal = d_state * (1 - keep) * (1 - proposal**2)
        d_keep = d_state * (history[n] - proposal) * keep * (1 - keep)
        d_recalled = d_proposal * reset
        d_reset = d_recalled * recalled * (1 - reset)
        d_drives.append(np.hstack([d_reset, d_keep, d_proposal]))
        d_fed_back.append(np.hstack([d_reset, d_keep, d_recalled]))
        d_later = d_state * keep + d_fed_back[-1] @ backwards
    return np.vstack(d_drives[::-1]), np.vstack(d_fed_back[::-1])


def _flat(array: np.ndarray) -> np.ndarray:
    """A row for each step of each stream."""
    return array.reshape(array.shape[0] * array.shape[1], -1)


def _batches(lesson: Lesson, rng: np.random.Generator) -> Iterator[tuple[float, Batch]]:
    """The lesson cut into STREAMS parts that are read side by side, with the share of it read so far."""
    length = (len(lesson.rows) - AHEAD) // STREAMS
    offsets = np.arange(1 + AHEAD)
    targets = np.stack([lesson.ends, lesson.asks, lesson.commas], axis=-1).astype(np.float32)
    asks_weights = lesson.is_marked * np.where(lesson.ends, 1, EARLY_ASKS_WEIGHT)
    weights = np.stack([lesson.is_marked | ~lesson.ends, asks_weights, ~lesson.ends], axis=-1).astype(
        np.float32
    )
    for first in range(0, length - STEPS + 1, STEPS):
        places = first + np.arange(STEPS)[:, None] + length * np.arange(STREAMS)
        seen = rng.choice(offsets, (STEPS, STREAMS, 1), p=WORDS_AHEAD_SHARES)
        rows = np.where(offsets <= seen, lesson.rows[places[..., None] + offsets], UNHEARD)
        kept = rng.integers(256, size=(*rows.shape, WORD_SIZE), dtype=np.uint8) >= 256 * DROPOUT
        dropout = kept * np.float32(1 / (1 - DROPOUT))
        marks = lesson.marks[places].astype(np.float32)
        yield first / length, Batch(rows, dropout, marks, targets[places], weights[places])


class _Adam:
    """Changes the network in place. Its weights decay apart from the slopes, as in AdamW."""

    def __init__(self, network: TextNetwork) -> None:
        self._weights = [(array, np.zeros_like(array), np.zeros_like(array)) for array in network]
        self._steps = 0

    def descend(self, slopes: TextNetwork, rate: float) -> None:
        self._steps += 1
        unbiased = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (array, mean, power), slope in zip(self._weights, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            power += 0.01 * (slope * slope - power)
            array -= rate * (unbiased * mean / (np.sqrt(power) + 1e-3) + DECAY * array)
