"""Two simulated sound cards with independent clocks, joined by the product's drift compensator."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from daemon.asr.timing import RATE
from daemon.recogniser.capture.drift import LAPEL, LINE, LINE_LEAD_S, DriftCompensator
from hw.audio.sound_card import PERIOD_S

WARMING_S = 300
BUSY_EVERY_S, BUSY_S = 60, 15
TONE_HZ, PIECE = 10, RATE // 2

Scene = Callable[[int, np.ndarray], np.ndarray]  # what a card hears at these true times


@dataclass(frozen=True)
class SimulatedCard:
    rate: int = 48_000
    ppm: float = 0  # how fast it runs, once warm
    cold_ppm: float = 0  # and how much faster at first
    starts_at: float = 0
    overruns: tuple[tuple[float, float], ...] = ()  # from and until
    reports_overruns: bool = True

    def periods(self, seconds: float) -> Iterator[np.ndarray | None]:
        """The true time of each frame."""
        frames = round(PERIOD_S * self.rate)
        for first in count(0, frames):
            own = np.arange(first, first + frames) / self.rate
            gained = self.ppm * own + self.cold_ppm * WARMING_S * (1 - math.exp(-own[0] / WARMING_S))
            times = self.starts_at + own - gained / 1e6
            if times[0] > seconds:
                return
            yield None if any(start <= times[0] < end for start, end in self.overruns) else times


def lateness(at: float, random: np.random.Generator) -> float:
    """A USB frame, the scheduler with its long tail, and spells in which the processor is full."""
    is_held_up = at % BUSY_EVERY_S > BUSY_EVERY_S - BUSY_S or random.random() < 0.1
    return random.uniform(0, 0.001) + random.exponential(0.004 if is_held_up else 0.0001)


def joined(
    lapel: SimulatedCard, line: SimulatedCard, scene: Scene, seconds: float, seed: int = 0
) -> Iterator[tuple[float, np.ndarray | None]]:
    """Each block or loss, with the time at which it was given."""
    random, lockstep = np.random.default_rng(seed), DriftCompensator(lapel.rate, line.rate)

    def arrivals(number: int, card: SimulatedCard) -> Iterator[tuple[float, int, np.ndarray, bool]]:
        at, follows_loss = 0.0, False
        for times in card.periods(seconds):
            if times is not None:
                at = max(at, times[-1] + lateness(times[-1], random))
                yield at, number, scene(number, times).astype(np.float32), follows_loss
            follows_loss = times is None and card.reports_overruns

    both = heapq.merge(arrivals(LAPEL, lapel), arrivals(LINE, line), key=lambda each: each[0])
    for at, number, sound, follows_loss in both:
        if follows_loss:
            lockstep.lose(number)
        yield at, lockstep.feed(number, sound, at)


def tone(card: int, times: np.ndarray) -> np.ndarray:
    return np.sin(2 * np.pi * TONE_HZ * times)


class Misalignment:
    """By how many samples the line is ahead of its place, each half second, from the phases of `tone`."""

    PROBE = np.hanning(PIECE) * np.exp(-2j * np.pi * TONE_HZ * np.arange(PIECE) / RATE)

    def __init__(self) -> None:
        self.stretches: list[list[float]] = []  # one between each two losses
        self._sound: np.ndarray | None = None

    def add(self, block: np.ndarray | None) -> None:
        if block is None:
            self._sound = None
            return
        if self._sound is None:
            self.stretches.append([])
        self._sound = block if self._sound is None else np.concatenate([self._sound, block])
        if len(self._sound) >= PIECE:
            (lapel, line), self._sound = self.PROBE @ self._sound[:PIECE], self._sound[PIECE:]
            self.stretches[-1].append((np.angle(line / lapel) / (2 * np.pi * TONE_HZ) - LINE_LEAD_S) * RATE)

    def worst(self, after_s: int = 0) -> float:
        return max(abs(each) for stretch in self.stretches for each in stretch[2 * after_s :])

    def worst_change_in_a_second(self, after_s: int = 0) -> float:
        settled = [stretch[2 * after_s :: 2] for stretch in self.stretches]
        return float(np.abs(np.concatenate([np.diff(each) for each in settled])).max())
