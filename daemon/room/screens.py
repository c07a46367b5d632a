"""The words of one visit, on each of the patient's outputs and on the doctor's display."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from daemon.events import Event
from daemon.room.captions import Captions
from daemon.room.phrases import NEW_LINE, phrases_of, with_marks_joined
from daemon.room.settings import Reading
from hw.device import DeviceSettings
from hw.views import Page

MOST_BATCHES, KEPT_BATCHES = 300, 100  # trimmed seldom, since the display's rows then wrap anew
STEP_S, DRAINED_S = 0.5, 30  # no row waits that long
NO_BREAK = "\xa0"


class Screens:
    def __init__(self) -> None:
        self._captions: dict[DeviceSettings, Captions] = {}
        self._reading = Reading()
        self._recent: list[tuple[float, Sequence[Event]]] = []
        self.latest = ""

    def __contains__(self, device: DeviceSettings) -> bool:
        return device in self._captions

    def arrange(self, devices: Iterable[DeviceSettings], reading: Reading, now: float) -> None:
        """A new output starts with the text that it would have had. If one is refused, nothing changes."""
        layouts = {device: layout for device in devices if (layout := device.layout())}
        kept = self._captions if reading == self._reading else {}
        self._captions = {
            device: kept.get(device) or Captions(layout, reading) for device, layout in layouts.items()
        }
        self._reading = reading
        for captions in (each for device, each in self._captions.items() if device not in kept):
            self._catch_up(captions, now)

    def add(self, events: Sequence[Event], now: float) -> None:
        if not phrases_of(events):
            return
        for captions in self._captions.values():
            captions.add(events, now)
        self._recent.append((now, events))
        if len(self._recent) > MOST_BATCHES:
            del self._recent[:-KEPT_BATCHES]
        phrases = phrases_of(event for _, batch in self._recent for event in batch)
        joined = with_marks_joined(phrase for phrase in phrases if phrase.text != NEW_LINE)
        self.latest = " ".join(phrase.text.replace(" ", NO_BREAK) for phrase in joined)

    def clear(self) -> None:
        self._recent, self.latest = [], ""
        for captions in self._captions.values():
            captions.clear()

    def _catch_up(self, captions: Captions, now: float) -> None:
        for (then, events), (until, _) in pairwise([*self._recent, (now, ())]):
            captions.add(events, then)
            for moment in (*np.arange(then, min(until, then + DRAINED_S), STEP_S).tolist(), until):
                captions.page(moment)

    def page(self, device: DeviceSettings, now: float, notice: str) -> Page:
        return self._captions[device].page(now, notice) if device in self else Page()
