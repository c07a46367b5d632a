"""What the pipeline tells its outputs. Times are seconds from the start of the sound."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Literal

COMMA, SENTENCE_ENDS = ",", (".", "?")
MARKS = (COMMA, *SENTENCE_ENDS)


class Speaker(StrEnum):
    PAUSE = "pause"
    DOCTOR = "doctor"
    PATIENT = "patient"
    BOTH = "both"

    @property
    def includes_doctor(self) -> bool:
        return self in (Speaker.DOCTOR, Speaker.BOTH)

    @property
    def includes_patient(self) -> bool:
        return self in (Speaker.PATIENT, Speaker.BOTH)


class Stake(StrEnum):
    """Why a wrong word could do harm."""

    NUMBER = "number"  # or the unit of a dose
    DRUG = "drug"  # or a word that may be one, spelt by ear
    NEGATION = "negation"


@dataclass(frozen=True)
class Word:
    """A word of the doctor's, added to the captions for good."""

    type: Literal["word"] = field(default="word", kw_only=True)
    text: str
    start: float
    end: float
    shown: float
    confidence: float | None = None
    corrects: str | None = None  # the word just before it, if that was misheard and this is what was said
    stake: Stake | None = None
    doubtful: bool = False  # it has a stake, and may well be wrong
    rivals: tuple[str, ...] = ()  # other texts that it may have been, likeliest first
    replaces: str | None = None  # an earlier number that the doctor took back, as in "50, sorry, 15 units"


@dataclass(frozen=True)
class SpeakerChange:
    type: Literal["speaker"] = field(default="speaker", kw_only=True)
    speaker: Speaker
    start: float


@dataclass(frozen=True)
class SegmentEnd:
    """The doctor has paused, and every word so far is shown."""

    type: Literal["record_end"] = field(default="record_end", kw_only=True)
    shown: float


@dataclass(frozen=True)
class Gap:
    """Sound was lost here, so words may be missing."""

    type: Literal["gap"] = field(default="gap", kw_only=True)
    shown: float


@dataclass(frozen=True)
class Unclear:
    """The doctor spoke, and no words were made out."""

    type: Literal["unclear"] = field(default="unclear", kw_only=True)
    start: float
    shown: float
    another_language: bool = False


@dataclass(frozen=True)
class Rate:
    """The doctor's current speech rate. It counts words that may not be shown yet."""

    type: Literal["rate"] = field(default="rate", kw_only=True)
    words_a_minute: int
    shown: float


@dataclass(frozen=True)
class NewVisit:
    """All that was said before is forgotten."""

    type: Literal["new_visit"] = field(default="new_visit", kw_only=True)
    shown: float


Event = Word | SpeakerChange | SegmentEnd | Gap | Unclear | Rate | NewVisit


def json_line(event: Event) -> str:
    fields = {
        name: round(value, 3) if isinstance(value, float) else value for name, value in asdict(event).items()
    }
    return json.dumps(fields) + "\n"
