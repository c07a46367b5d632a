"""Groups events into subtitle cues, timed by when the words were spoken and not when they were shown."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from daemon.protocol.events import SENTENCE_ENDS, Event
from daemon.text.phrases import NEW_LINE, Phrase, cut_to_fit, ends_row, phrases_of, with_marks_joined
from hw.text.numerals import rows_kept_apart
from hw.text.subtitles import Cue
from hw.views import Layout

LAYOUT = Layout(rows=2, width=lambda text: len(text) / 42)
LONGEST_PAUSE_S = 1.5  # inside a cue
LINGER_S, SHORTEST_S = 1.5, 0.7


def cues_of(events: Iterable[Event]) -> Iterator[Cue]:
    cues = list(_as_spoken(events))
    texts = rows_kept_apart([cue.text for cue in cues])
    cues = [replace(cue, text=text) for cue, text in zip(cues, texts, strict=True)]
    start = 0.0
    for cue, next_start in zip(cues, [*(each.start for each in cues[1:]), math.inf], strict=False):
        start = max(start, cue.start)
        end = max(start + SHORTEST_S, min(cue.end + LINGER_S, next_start))
        yield replace(cue, start=start, end=end)
        start = end


def lines_of(events: Iterable[Event]) -> list[str]:
    """A line for each of the doctor's turns."""
    text = " ".join(phrase.written for phrase in with_marks_joined(phrases_of(events)))
    return rows_kept_apart([line.strip() for line in text.split(NEW_LINE) if line.strip()])


def _as_spoken(events: Iterable[Event]) -> Iterator[Cue]:
    """Cues of one sentence each, or as much of it as fits."""
    cue = None
    for phrase in with_marks_joined(phrases_of(events)):
        if phrase.text == NEW_LINE:
            continue
        for part in cut_to_fit(phrase, LAYOUT):
            if cue and (longer := _extended(cue, part)):
                cue = longer
                continue
            if cue:
                yield cue
            cue = Cue(phrase.start, phrase.end, part.written, part.ratings)
    if cue:
        yield cue


def _extended(cue: Cue, phrase: Phrase) -> Cue | None:
    if cue.text.endswith(SENTENCE_ENDS) or phrase.start - cue.end > LONGEST_PAUSE_S:
        return None
    rows = cue.text.splitlines()
    fits = not ends_row(rows[-1]) and LAYOUT.width(f"{rows[-1]} {phrase.written}") <= 1
    if not fits and len(rows) == LAYOUT.rows:
        return None
    text = cue.text + (" " if fits else "\n")
    return Cue(cue.start, phrase.end, text + phrase.written, (*cue.ratings, *phrase.ratings_from(len(text))))
