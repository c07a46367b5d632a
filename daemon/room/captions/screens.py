"""The words of one visit, on each of the patient's outputs."""

from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from daemon.protocol.events import Event
from daemon.room.captions.pin.pin import Pin
from daemon.room.captions.roll_up import RollUp
from daemon.settings import ReadingSettings
from daemon.text.phrases import NEW_LINE, Phrase, phrases_of
from hw.views import CaptionFrame, Layout

KEPT_CHANGES = 200
STEP_S, DRAINED_S = 0.5, 30  # spoken rows never wait that long


@dataclass(frozen=True)
class Passage:
    """More text for the patient."""

    events: Sequence[Event]
    block: int = 0
    label: str = ""  # such as "[Correction]". It starts a row
    is_sent: bool = False  # by the doctor, so it does not come at the pace of speech
    may_pin: bool = True
    is_over: bool = False  # it ends its sentence, with or without a mark

    @property
    def phrases(self) -> list[Phrase]:
        return [*([Phrase(NEW_LINE), Phrase(self.label)] if self.label else []), *phrases_of(self.events)]


@dataclass(frozen=True)
class Erasure:
    block: int


Change = Passage | Erasure


class Screens:
    def __init__(self) -> None:
        self._roll_ups: dict[Hashable, RollUp] = {}
        self._reading = ReadingSettings()
        self._pin = Pin(self._reading.pin_seconds)
        self._recent: deque[tuple[float, Change]] = deque(maxlen=KEPT_CHANGES)

    def __contains__(self, output: Hashable) -> bool:
        return output in self._roll_ups

    def arrange(self, layouts: Mapping[Any, Layout], reading: ReadingSettings, now: float) -> None:
        """A new output starts with the text that it would have had."""
        kept = self._roll_ups if reading == self._reading else {}
        self._reading, self._pin.seconds = reading, reading.pin_seconds
        self._roll_ups = {
            output: kept.get(output) or self._caught_up(layout, now) for output, layout in layouts.items()
        }

    def change(self, change: Change, now: float) -> None:
        if isinstance(change, Erasure):
            self._pin.erase(change.block)
        elif not change.phrases:
            return
        elif change.may_pin:
            self._pin.add(change.events, change.block, now, is_over=change.is_over)
        self._recent.append((now, change))
        for roll_up in self._roll_ups.values():
            _apply(change, roll_up, now)

    def clear(self) -> None:
        self._recent.clear()
        self._pin = Pin(self._reading.pin_seconds)
        for roll_up in self._roll_ups.values():
            roll_up.begin_visit()

    def page(
        self, output: Hashable, now: float, notice: str = "", *, is_saving: bool = False
    ) -> CaptionFrame:
        if output not in self:
            return CaptionFrame()
        roll_up = self._roll_ups[output]
        roll_up.tell_of_saving(is_saving)
        return CaptionFrame(
            roll_up.rows(now, notice), self._pin.rows(roll_up.layout, now), roll_up.says_saving
        )

    def _caught_up(self, layout: Layout, now: float) -> RollUp:
        roll_up = RollUp(layout, self._reading)
        for (then, change), (until, _) in pairwise([*self._recent, (now, Passage(()))]):
            _apply(change, roll_up, then)
            for moment in (*np.arange(then, min(until, then + DRAINED_S), STEP_S).tolist(), until):
                roll_up.rows(moment)
        return roll_up


def _apply(change: Change, roll_up: RollUp, now: float) -> None:
    if isinstance(change, Erasure):
        roll_up.erase(change.block)
    else:
        roll_up.add(change.phrases, change.block, now, is_sent=change.is_sent)
