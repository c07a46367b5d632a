"""Picks the lapel and line channels out of an audio source, and resamples them to 16 kHz."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import soxr

from daemon.asr.timing import RATE


class AudioSource(Protocol):
    rate: int
    channels: int

    def blocks(self) -> Iterator[np.ndarray | None]:
        """Yields arrays of samples by channels. None marks audio that was lost."""


@dataclass(frozen=True)
class ChannelMap:
    lapel: int
    line: int | None  # None if only the lapel was recorded

    def blocks(self, source: AudioSource) -> Iterator[np.ndarray | None]:
        resampler = soxr.ResampleStream(source.rate, RATE, 2)  # one for both, so they stay in lockstep
        for block in source.blocks():
            if block is None:
                yield None
                continue
            line = np.zeros_like(block[:, 0]) if self.line is None else block[:, self.line]
            yield resampler.resample_chunk(np.stack([block[:, self.lapel], line], axis=1))
        yield resampler.resample_chunk(np.zeros((0, 2), np.float32), last=True)
