"""What the pipeline tells its outputs. Times are seconds from the start of the sound."""

import json
from dataclasses import asdict, dataclass
from typing import ClassVar

from daemon.separation.speakers import Speaker


@dataclass(frozen=True)
class Word:
    """A word of the doctor's, added to the captions for good."""

    type: ClassVar[str] = "word"
    text: str
    start: float
    end: float
    shown: float
    confidence: float | None = None
    corrects: str | None = None  # the word just before it, if that was misheard and this is what was said


@dataclass(frozen=True)
class SpeakerChange:
    type: ClassVar[str] = "speaker"
    speaker: Speaker
    start: float


@dataclass(frozen=True)
class RecordEnd:
    """The doctor has paused, and every word so far is shown."""

    type: ClassVar[str] = "record_end"
    shown: float


@dataclass(frozen=True)
class Gap:
    """Sound was lost here, so words may be missing."""

    type: ClassVar[str] = "gap"
    shown: float


Event = Word | SpeakerChange | RecordEnd | Gap


def json_line(event: Event) -> str:
    fields = {
        name: round(value, 3) if isinstance(value, float) else value for name, value in asdict(event).items()
    }
    return json.dumps({"type": event.type, **fields}) + "\n"
