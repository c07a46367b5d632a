"""The page of each of the patient's outputs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby

from daemon.events import Event, SpeakerChange
from daemon.room.phrases import phrases_of
from daemon.room.pin import Pin
from daemon.room.roll_up import RollUp
from daemon.room.settings import Reading
from hw.views import Layout, Page

TICK_S = 0.1


class Captions:
    """For one output."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        self._reading = reading
        self._roll_up, self._pin = RollUp(layout, reading), Pin(reading.pin_seconds)

    def add(self, events: Sequence[Event], now: float) -> None:
        self._roll_up.add([phrase.text for phrase in phrases_of(events)], now)
        self._pin.add(events, now)

    def clear(self) -> None:
        self._roll_up.clear()
        self._pin = Pin(self._reading.pin_seconds)

    def page(self, now: float, notice: str = "") -> Page:
        return Page(self._roll_up.rows(now, notice), self._pin.phrases(now))


def timed_pages(events: Iterable[Event], layout: Layout, reading: Reading) -> Iterator[tuple[float, Page]]:
    """Each page that the patient would have seen, and when, up to the last word."""
    captions, last = Captions(layout, reading), Page()
    timed = (event for event in events if not isinstance(event, SpeakerChange))
    due = {tick: list(batch) for tick, batch in groupby(timed, lambda event: round(event.shown / TICK_S))}
    for tick in count():
        captions.add(due.pop(tick, []), tick * TICK_S)
        if (page := captions.page(tick * TICK_S)) != last:
            yield tick * TICK_S, (last := page)
        if not due and page == Page():
            return
