"""The pages of one output, for events that are already known."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby

from daemon.events import Event, SpeakerChange
from daemon.room.screens import Passage, Screens
from daemon.room.settings import Reading
from hw.views import Layout, Page

TICK_S = 0.1


def timed_pages(events: Iterable[Event], layout: Layout, reading: Reading) -> Iterator[tuple[float, Page]]:
    """Each page that the patient would have seen, and when, up to the last word."""
    screens, last = Screens(), Page()
    screens.arrange({layout: layout}, reading, 0.0)
    timed = (event for event in events if not isinstance(event, SpeakerChange))
    due = {tick: list(batch) for tick, batch in groupby(timed, lambda event: round(event.shown / TICK_S))}
    for tick in count():
        screens.change(Passage(due.pop(tick, [])), tick * TICK_S)
        if (page := screens.page(layout, tick * TICK_S)) != last:
            yield tick * TICK_S, (last := page)
        if not due and page == Page():
            return
