"""Events as the text that a reader gets, in phrases that no line may break."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from daemon.events import MARKS, Event, Gap, RecordEnd, Unclear, Word
from daemon.word_kinds import DOSE_UNITS, NUMBERS
from daemon.writing.measures import CLOCK_UNITS, COUNTED, DOSE_FORMS, UNITS
from hw.views import Layout

UNCLEAR, MISSING, NEW_LINE = "[unclear]", "[words missing]", "\n"
NUMBER = rf"\d|\b(?:{'|'.join(NUMBERS)}|(?:half|quarter)(?: of)? an?)"
ENDS_IN_NUMBER = re.compile(rf"(?:{NUMBER})(?: international)?]?$", re.IGNORECASE)
DOSE_WORDS = DOSE_UNITS | DOSE_FORMS | {"international"}
AMOUNT = rf"(?:{NUMBER})(?: more| extra| whole| of (?:the|these|those))?|\b(?:take|use|give) (?:an?|another)"
DOSE = re.compile(rf"(?:{AMOUNT}) (?:{'|'.join(DOSE_WORDS)})\b", re.IGNORECASE)
FOLLOW_NUMBERS = DOSE_WORDS | UNITS | COUNTED | {unit.lower() for unit in CLOCK_UNITS.values()}


@dataclass(frozen=True)
class Phrase:
    text: str
    start: float
    end: float


def text_of(word: Word) -> str:
    """A correction must not read as a second dose, nor add a "not" that nobody said."""
    return word.text if word.corrects is None else f"[correction: {word.text}]"


def phrases_of(events: Iterable[Event]) -> list[Phrase]:
    """A mark and NEW_LINE are phrases of their own."""
    phrases: list[Phrase] = []
    for event in events:
        match event:
            case Word() if phrases and belong_together(phrases[-1].text, text_of(event)):
                phrases[-1] = Phrase(f"{phrases[-1].text} {event.text}", phrases[-1].start, event.end)
            case Word():
                phrases.append(Phrase(text_of(event), event.start, event.end))
            case Unclear():
                phrases.append(Phrase(UNCLEAR, event.start, event.start))
            case Gap():
                phrases.append(Phrase(MISSING, event.shown, event.shown))
            case RecordEnd():
                phrases.append(Phrase(NEW_LINE, event.shown, event.shown))
    return phrases


def with_marks_joined(phrases: Iterable[Phrase]) -> list[Phrase]:
    """For text that is laid out whole."""
    joined: list[Phrase] = []
    for phrase in phrases:
        if phrase.text not in MARKS:
            joined.append(phrase)
        elif joined and joined[-1].text != NEW_LINE:
            joined[-1] = replace(joined[-1], text=joined[-1].text + phrase.text)
    return joined


def ends_in_number(text: str) -> bool:
    return ENDS_IN_NUMBER.search(text) is not None


def belong_together(left: str, right: str) -> bool:
    """A number and its unit, or the parts of "half a tablet"."""
    first = right.split(" ")[0].lower().rstrip("].?")
    return ends_in_number(left) and (
        first in FOLLOW_NUMBERS or (first == "a" and left.lower().endswith("half"))
    )


def has_dose(text: str) -> bool:
    return DOSE.search(text) is not None


def cut_to_fit(text: str, layout: Layout) -> Iterator[str]:
    """A phrase wider than a row parts where that does least harm. A mark always has room to follow."""
    if text in (*MARKS, NEW_LINE) or (width := layout.width(f"{text}?")) <= 1:
        yield text
        return
    halves = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == " "]
    harmless = [pair for pair in halves if not belong_together(*pair)]
    if not harmless and width <= layout.widest:
        yield text
        return
    middle = len(text) // 2
    choices = harmless or halves or [(f"{text[:middle]}-", text[middle:])]
    for half in min(choices, key=lambda pair: max(map(len, pair))):
        yield from cut_to_fit(half, layout)
