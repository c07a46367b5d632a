"""Joins a lapel and a line that come from two cards. It reads no clock: each block brings its time.

The lapel's samples pass as they are. The line is read between its samples, at a place that glides after
the two cards' clocks, because the canceller would take any step for a new echo path.
"""

import math

import numpy as np
import soxr

from daemon.asr.timing import RATE
from daemon.recogniser.capture.card_clock import CardClock

LAPEL, LINE = 0, 1
LINE_LEAD_S = 0.010  # cards have delays that they do not report, and the line must never lag its echo
SETTLE_S = 0.25  # a card's clock is trusted after this much sound
GLIDE_SHARE, SLOWEST_GLIDE_S = 0.5, 20.0  # an error is made up over this share of the younger clock's age

REACH, PHASES = 16, 1024
_DISTANCES = np.arange(1 - REACH, REACH + 1) - np.linspace(0, 1, PHASES + 1)[:, None]
KERNELS = (np.sinc(_DISTANCES) * np.i0(7 * np.sqrt(1 - (_DISTANCES / REACH) ** 2)) / np.i0(7)).astype("f4")


def between_samples(sound: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Interpolates by a windowed sinc, with REACH samples on either side. soxr cannot read at a place."""
    whole = places.astype(int)
    nearby = np.ndarray(
        (len(sound) + 1 - 2 * REACH, 2 * REACH), sound.dtype, sound, strides=sound.strides * 2
    )
    kernels = KERNELS.take(((places - whole) * PHASES + 0.5).astype(int), axis=0)
    return np.einsum("ij,ij->i", nearby[whole + (1 - REACH)], kernels)


class CardStream:
    """One card's sound, at what its own clock takes for 16 kHz. Samples count from its last loss."""

    def __init__(self, rate: int) -> None:
        self._rate, self.clock = rate, CardClock()
        self.restart()

    def restart(self) -> None:
        self._resampler = soxr.ResampleStream(self._rate, RATE, 1)
        self.start, self.sound = 0, np.zeros(0, np.float32)
        self.clock.restart()

    @property
    def end(self) -> int:
        return self.start + len(self.sound)

    def add(self, sound: np.ndarray, ended_at: float) -> None:
        self.clock.note(len(sound) / self._rate, ended_at)
        self.sound = np.concatenate([self.sound, self._resampler.resample_chunk(sound)])

    def drop_before(self, sample: int) -> None:
        sample = min(max(sample, self.start), self.end)
        self.start, self.sound = sample, self.sound[sample - self.start :]


class DriftCompensator:
    def __init__(self, lapel_rate: int, line_rate: int) -> None:
        self._streams = self._lapel, self._line = CardStream(lapel_rate), CardStream(line_rate)
        self._next = 0  # the lapel's next sample to give
        self._place: float | None = None  # the matching place in the line, or None while out of step

    def lose(self, card: int) -> None:
        self._streams[card].restart()
        self._place = None

    def feed(self, card: int, sound: np.ndarray, ended_at: float) -> np.ndarray | None:
        """Returns the (lapel, line) samples that are ready, or None while the cards are out of step."""
        self._streams[card].add(sound, ended_at)
        if self._streams[card].clock.has_jumped:
            self.lose(card)
        if self._place is None:
            self._synchronise()
            return None
        return self._joined(self._place)

    def _synchronise(self) -> None:
        for stream in self._streams:
            stream.drop_before(stream.end)
        if self._age >= SETTLE_S:
            line_begins = self._line.clock.time_of((self._line.end + REACH) / RATE) - LINE_LEAD_S
            self._next = max(self._lapel.end, math.ceil(self._lapel.clock.counted_at(line_begins) * RATE))
            self._place = self._due_place()

    @property
    def _age(self) -> float:
        return min(self._lapel.clock.counted, self._line.clock.counted)

    def _due_place(self) -> float:
        return self._line.clock.counted_at(self._lapel.clock.time_of(self._next / RATE) + LINE_LEAD_S) * RATE

    def _joined(self, place: float) -> np.ndarray:
        glide_s = min(GLIDE_SHARE * (self._age + 1), SLOWEST_GLIDE_S)
        step = (1 + self._lapel.clock.drift) / (1 + self._line.clock.drift)
        step += (self._due_place() - place) / (glide_s * RATE)
        count = min(self._lapel.end - self._next, int((self._line.end - REACH - 1 - place) / step))
        if count <= 0:
            return np.zeros((0, 2), np.float32)
        self._lapel.drop_before(self._next)
        self._line.drop_before(int(place) - REACH)
        line = between_samples(self._line.sound, place - self._line.start + step * np.arange(count))
        self._next, self._place = self._next + count, place + step * count
        return np.stack([self._lapel.sound[:count], line], axis=1)
