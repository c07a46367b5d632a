"""Drops a dose that the doctor took back: "Take 50, sorry, 15 units" becomes "Take 15 units"."""

from collections.abc import Sequence
from dataclasses import replace

from daemon.events import MARKS, Word

# Model-labelled: all that may be dropped from between the two numbers.
APOLOGY = frozenset(
    "sorry i i'm mean meant no nope actually or rather wait make that it scratch correction oops oh pardon "
    "excuse me my mistake".split()
)


def without_retractions(words: Sequence[Word]) -> list[Word] | None:
    """None unless it is certain what stands."""
    standing: list[Word] = []
    for n, word in enumerate(words):
        if word.replaces is not None:
            at = _start_of_slip(standing, word.replaces, following=words[n + 1 : n + 2])
            if at is None:
                return None
            del standing[at:]
        standing.append(replace(word, replaces=None))
    return standing


def _start_of_slip(before: Sequence[Word], taken_back: str, following: Sequence[Word]) -> int | None:
    """After the number may come only an apology, and words that are said again, as a unit or "take" is."""
    texts = [word.text.lower() for word in before]
    figure = taken_back.lower().partition(" ")[0]
    places = [n for n, text in enumerate(texts) if text.partition(" ")[0] == figure]
    if len(places) != 1 or texts[at := places[0]] != taken_back.lower():
        return None
    between = [text for text in texts[at + 1 :] if text not in MARKS and text not in APOLOGY]
    if between[:1] == [word.text.lower() for word in following]:
        between = between[1:]
    return at if not between or between == texts[max(0, at - len(between)) : at] else None
