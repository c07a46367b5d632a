"""A transcript's file: a line of JSON for its heading, and then one for each change. It only ever grows."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from daemon.common.clock import Moment
from daemon.protocol.events import Speaker
from models.files import ModelError, state_home

VERSION, SUFFIX = 1, ".jsonl"
LONGEST_HEADING = 1000


@dataclass(frozen=True)
class Heading:
    began: Moment
    keep_days: int
    version: int = VERSION


@dataclass(frozen=True)
class SavedWord:
    """A word, a number with its unit, a mark, or a note such as [unclear]."""

    text: str  # "" if the doctor deleted it
    is_vital: bool = False  # a number, a drug or a negation
    is_doubtful: bool = False
    is_corrected: bool = False


class Fate(StrEnum):
    TOLD = "told"
    HELD = "held"  # the whole utterance, or whatever follows its saved parts
    DROPPED = "dropped"  # withdrawn before the patient saw it
    WITHDRAWN = "withdrawn"  # withdrawn after the patient saw it


@dataclass(frozen=True)
class SavedUtterance:
    """An utterance as it now stands. It replaces any earlier one with its number."""

    number: int
    speaker: Speaker
    start: float  # in seconds since the transcript began
    end: float
    parts: tuple[SavedWord, ...]  # for the doctor, only the words that the patient was shown
    fate: Fate = Fate.TOLD
    is_typed: bool = False
    type: Literal["said"] = "said"


class SaveState(StrEnum):
    PAUSED = "paused"
    TURNED_OFF = "turned_off"
    NO_PICTURE = "no_picture"
    RESUMED = "resumed"
    FAULT = "fault"
    ENDED = "ended"  # no correction can follow, though the patient's last words may


@dataclass(frozen=True)
class SavedEvent:
    start: float
    what: SaveState
    type: Literal["note"] = "note"


Record = SavedUtterance | SavedEvent
HEADING = TypeAdapter(Heading)
RECORD: TypeAdapter[Record] = TypeAdapter(Record)


@dataclass(frozen=True)
class SavedVisit:
    heading: Heading
    records: list[Record]  # in the order that they were spoken
    is_whole: bool  # if False, words or corrections may be missing


def transcripts_folder() -> Path:
    return state_home() / "transcripts"


def line_of(record: Heading | Record) -> bytes:
    if isinstance(record, Heading):
        return HEADING.dump_json(record) + b"\n"
    return RECORD.dump_json(record) + b"\n"


def read_heading(path: Path) -> Heading:
    with path.open("rb") as file:
        line = file.readline(LONGEST_HEADING)
    try:
        if (version := int(json.loads(line)["version"])) != VERSION:
            raise ModelError(f"{path} is a version {version} transcript; this release reads {VERSION}")
        return HEADING.validate_json(line)
    except (ValueError, KeyError, TypeError):
        raise ModelError(f"{path} is damaged, or is not a visit's transcript") from None


def read_transcript(path: Path) -> SavedVisit:
    """Ignores a last line that a power cut has torn. After any other damage, the result is not whole."""
    heading, is_damaged = read_heading(path), False
    sentences: dict[int, SavedUtterance] = {}
    notes: list[SavedEvent] = []
    for line in path.read_bytes().split(b"\n")[1:-1]:
        try:
            record = RECORD.validate_json(line)
        except ValueError:
            is_damaged = True
            continue
        if isinstance(record, SavedUtterance):
            sentences[record.number] = record
        else:
            notes.append(record)
    records: list[Record] = [*notes, *sentences.values()]
    has_ended = any(note.what is SaveState.ENDED for note in notes)
    return SavedVisit(heading, sorted(records, key=lambda each: each.start), has_ended and not is_damaged)
