"""When each of a card's samples was captured, judged from the times at which its blocks arrived.

A block can arrive late but never early. So the clock is the line that runs under all recent arrivals,
and lateness, however great, does not move it while some blocks are prompt.
"""

from collections import deque
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

BATCH_S = 0.5  # of each batch of arrivals, only the promptest is kept
MEMORY_S = 120  # a crystal's rate wanders as it warms
SURE_AFTER_S = 30
JUMP_S, JUMP_BATCHES = 0.004, 4  # so far off the line for so long, the card has lost sound without saying


class Arrival(NamedTuple):
    counted: float  # seconds of sound so far, at the card's nominal rate
    offset: float  # the time of arrival, less `counted`


class CardClock:
    def __init__(self) -> None:
        self.drift = 0.0  # positive if the card is slow
        self._drift_known_from_s = 0.0
        self.restart()

    def restart(self) -> None:
        """Counts afresh after a loss of unknown length. The crystal is the same, so its drift is kept."""
        self.counted = 0.0
        self._offset = float("inf")
        self._batch: list[Arrival] = []
        self._promptest: deque[Arrival] = deque(maxlen=int(MEMORY_S / BATCH_S))
        self._strays = 0

    @property
    def has_jumped(self) -> bool:
        return self._strays >= JUMP_BATCHES

    def time_of(self, counted: float) -> float:
        return self._offset + counted * (1 + self.drift)

    def counted_at(self, time: float) -> float:
        return (time - self._offset) / (1 + self.drift)

    def note(self, seconds: float, arrived_at: float) -> None:
        self.counted += seconds
        self._batch.append(Arrival(self.counted, arrived_at - self.counted))
        if not self._promptest:
            self._offset = min(map(self._offset_by, self._batch))
        if self.counted - self._batch[0].counted >= BATCH_S:
            self._learn(min(self._batch, key=self._offset_by))
            self._batch.clear()

    def _offset_by(self, arrival: Arrival) -> float:
        return arrival.offset - self.drift * arrival.counted

    def _learn(self, arrival: Arrival) -> None:
        if abs(self._offset_by(arrival) - self._offset) > JUMP_S:
            self._strays += 1
            if self.has_jumped:
                self._drift_known_from_s = 0  # it may be the drift that is wrong
            return
        self._strays = 0
        self._promptest.append(arrival)
        first = self._promptest[0].counted
        if (span := arrival.counted - first) > max(self._drift_known_from_s - BATCH_S, BATCH_S * 2):
            self._drift_known_from_s = min(span, SURE_AFTER_S)
            edges = pairwise(lower_hull(self._promptest))
            self.drift = next(slope(a, b) for a, b in edges if b.counted >= first + span / 2)
        self._offset = min(map(self._offset_by, self._promptest))


def slope(a: Arrival, b: Arrival) -> float:
    return (b.offset - a.offset) / (b.counted - a.counted)


def lower_hull(arrivals: Iterable[Arrival]) -> list[Arrival]:
    """Of all lines under the arrivals, the closest to them is this hull's edge at their middle."""
    hull: list[Arrival] = []
    for arrival in arrivals:
        while len(hull) > 1 and slope(hull[-2], hull[-1]) >= slope(hull[-1], arrival):
            hull.pop()
        hull.append(arrival)
    return hull
