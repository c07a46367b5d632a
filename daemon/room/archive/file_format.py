"""A transcript's file: a line of JSON for its heading, then one for each change, until it is compacted."""

import json
import os
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from daemon.common.clock import Moment
from daemon.protocol.events import Speaker
from models.files import ModelError, state_home

VERSION, SUFFIX = 1, ".jsonl"
LONGEST_HEADING = 1000
INSTALLED_STATE = "var/lib/telecaption"
DAMAGE = (
    b'{"type":"damaged"}\n'  # no record, so a file that lost a line still reads as damaged once compacted
)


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
    is_unsaved: bool = False  # shown while the transcript was on, but spoken while it was off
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


def folder_to_read(root: Path = Path("/")) -> Path:
    """The box's folder if one is installed under `root`, or else the user's own."""
    is_on_a_box = (root / INSTALLED_STATE).is_dir() and "STATE_DIRECTORY" not in os.environ
    return Path("/", INSTALLED_STATE, "transcripts") if is_on_a_box else transcripts_folder()


def line_of(record: Heading | Record) -> bytes:
    if isinstance(record, Heading):
        return HEADING.dump_json(record) + b"\n"
    return RECORD.dump_json(record) + b"\n"


def bytes_of(visit: SavedVisit) -> bytes:
    """The shortest file that reads as `visit`."""
    is_damaged = _has_ended(visit.records) and not visit.is_whole
    return line_of(visit.heading) + b"".join(map(line_of, visit.records)) + DAMAGE * is_damaged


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
            is_void = record.fate in (Fate.DROPPED, Fate.WITHDRAWN)
            sentences[record.number] = replace(record, parts=()) if is_void else record
        else:
            notes.append(record)
    # An utterance that was joined into the next is told but has no parts, and leaves no trace.
    said = (each for each in sentences.values() if each.parts or each.fate is not Fate.TOLD)
    records: list[Record] = [*notes, *said]
    return SavedVisit(
        heading, sorted(records, key=lambda each: each.start), _has_ended(records) and not is_damaged
    )


def _has_ended(records: list[Record]) -> bool:
    return any(isinstance(each, SavedEvent) and each.what is SaveState.ENDED for each in records)
