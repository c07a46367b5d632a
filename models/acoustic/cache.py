"""What the network knows of a stream's earlier frames. Frames are numbered from the stream's start."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from models.acoustic.shape import (
    CONVOLUTION_REACH,
    LAYERS,
    OPEN_FRAMES,
    PROBED_LAYERS,
    REMEMBERED_FRAMES,
    WIDTH,
)

SLACK = 24  # frames of room, so that most passes move nothing


class Span(NamedTuple):
    """The frames that one forward pass attends to."""

    oldest: int
    settled: int  # the first open frame, which a pass may still revise
    end: int


class FrameBuffer:
    """A row for each frame of a span that moves forward. Frames never written are zeros."""

    def __init__(self, width: int, first: int = 0) -> None:
        self._rows, self._first = np.zeros((0, width), np.float32), first

    def span(self, first: int, end: int) -> np.ndarray:
        """A view of those frames. Any before `first` may now be forgotten."""
        if end > self._first + len(self._rows):
            kept = self._rows[first - self._first :]
            self._rows, self._first = np.zeros((end - first + SLACK, kept.shape[1]), np.float32), first
            self._rows[: len(kept)] = kept
        return self._rows[first - self._first : end - self._first]

    def put(self, newest: np.ndarray, first: int, end: int) -> np.ndarray:
        """Writes `newest` at the end of the span, and returns the span."""
        rows = self.span(first, end)
        rows[len(rows) - len(newest) :] = newest
        return rows

    def copy(self, first: int, end: int) -> "FrameBuffer":
        track = FrameBuffer(self._rows.shape[1], first)
        track._rows = self.span(first, end).copy()
        return track


@dataclass(frozen=True)
class LayerCache:
    attended: FrameBuffer = field(default_factory=lambda: FrameBuffer(2 * WIDTH))  # keys, then values
    convolved: FrameBuffer = field(default_factory=lambda: FrameBuffer(WIDTH, first=-CONVOLUTION_REACH))
    inputs: FrameBuffer = field(default_factory=lambda: FrameBuffer(WIDTH))


@dataclass
class EncoderCache:
    layers: list[LayerCache] = field(default_factory=lambda: [LayerCache() for _ in range(LAYERS)])
    settled: int = 0  # frames that no pass will run again
    heard: int = 0
    outputs: FrameBuffer = field(default_factory=lambda: FrameBuffer(WIDTH))  # of the last layer

    @property
    def open_frames(self) -> int:
        return self.heard - self.settled

    def states(self) -> np.ndarray:
        """What the encoder holds for each open frame, after each of PROBED_LAYERS."""
        rows = [self.layers[each].inputs.span(self.settled, self.heard) for each in PROBED_LAYERS]
        return np.stack(rows, axis=1, dtype=np.float16)

    def settle(self) -> int:
        """Settle all but the newest OPEN_FRAMES. Returns how many that was."""
        frames = max(0, self.open_frames - OPEN_FRAMES)
        self.settled += frames
        return frames

    def span(self, unsettled: int) -> Span:
        return Span(max(0, self.settled - REMEMBERED_FRAMES), self.settled, self.settled + unsettled)

    def closed(self, drop_newest: int = 0) -> "EncoderCache":
        """A copy in which every frame is settled, for other sound to follow on."""
        end = max(self.settled, self.heard - drop_newest)
        layers = [
            LayerCache(
                layer.attended.copy(max(0, end - REMEMBERED_FRAMES), end),
                layer.convolved.copy(end - CONVOLUTION_REACH, end),
                FrameBuffer(WIDTH, first=end),
            )
            for layer in self.layers
        ]
        return EncoderCache(layers, end, end, FrameBuffer(WIDTH, first=end))
