"""The pages of one output, for events that are already known."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby

from daemon.protocol.events import Event, SpeakerChange
from daemon.room.captions.screens import Passage, Screens
from daemon.settings import ReadingSettings
from hw.views import CaptionFrame, Layout

TICK_S = 0.1


def timed_frames(
    events: Iterable[Event], layout: Layout, reading: ReadingSettings
) -> Iterator[tuple[float, CaptionFrame]]:
    """Each page that the patient would have seen, and when, up to the last word."""
    screens, last = Screens(), CaptionFrame()
    screens.arrange({layout: layout}, reading, 0.0)
    timed = (event for event in events if not isinstance(event, SpeakerChange))
    due = {tick: list(batch) for tick, batch in groupby(timed, lambda event: round(event.shown / TICK_S))}
    for tick in count():
        screens.change(Passage(due.pop(tick, [])), tick * TICK_S)
        if (page := screens.page(layout, tick * TICK_S)) != last:
            yield tick * TICK_S, (last := page)
        if not due and page == CaptionFrame():
            return
