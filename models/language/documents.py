"""Transcripts and notes as people save them, line by line, with who spoke."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from models.files import ModelError

# The likeliest encoding is first. A free guess on a short list turns "™" or "é" into other letters.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le", "utf_16_be"]
MARKUP = re.compile(r'\s*(\{\\rtf|%PDF|<(!doctype|\?xml|html|table)|(\[\s*)?\{\s*")', re.IGNORECASE)
COLOUR = r"\x1b(?:\[[\d;:?]*[A-Za-z]|\(B)"  # as when a terminal's text was saved

TIME = r"[\[(]?\d+:\d\d(?:[:.,]\d+){0,2}(?: ?[ap]m\b)?[\])]?"
SPEAKER = r"speaker_\d+|[^\W\d_](?:[^\W_]|[.'’-]){0,30}(?:,?[ \xa0][\w.'’-]{1,30}){0,3}?"
LABEL = re.compile(
    rf"[\s*>•-]*+(?:{TIME}[\s*>-]*+)*+(?:"
    rf"({SPEAKER})(?:\s?\([^()]{{1,30}}\)|\s{TIME})?[\s*]*+(?!(?<=\d):\d):[:;*]*"  # Dr. Lee (00:05):
    rf"|({SPEAKER})(?:\s\s++|\t){TIME}\s*$"  # as meeting software writes it, above the turn
    rf"|<v\s({SPEAKER})>"
    r"|\[(d|p|dr|pt|doctor|patient\w*)\]:?"
    r"|(d|p|dr|pt|doctor|patient)\.?(?:\s*;[:;]*|\t|\s[-\u2013\u2014]\s|\s*$))",
    re.IGNORECASE,
)
NEXT_TURN = re.compile(r"(?<=[.?!])\s+(?=(?:D|P|Doctor|Patient):)")
TIMING = re.compile(rf"\s*(WEBVTT|\d+|{TIME}( --> .*)?)\s*", re.IGNORECASE)
DOCTOR = re.compile(r"d|(dr|doc|doctor|clinician|physician|provider|gp)\b.*|.* (md|m\.d)")
PATIENT = re.compile(r"p|pt|patient")
NOTE_HEADING = re.compile(
    r"s|o|subjective|objective|assessment|plan|dob|date of birth|mrn|cc|chief complaint|hpi|history"
    r"|exam|examination|diagnosis|impression|medications|allergies"
)


@dataclass(frozen=True)
class Line:
    text: str
    is_labelled: bool
    is_patients: bool  # true for any speaker but the doctor
    name: str = ""  # the label, if it may be someone's name


def read_text(path: Path, *, may_be_marked_up: bool = False) -> str:
    """Unless it may be marked up, JSON, HTML and RTF are refused."""
    stored = path.read_bytes()
    if stored.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        with suppress(UnicodeError):
            stored = stored.decode("utf_16").encode()
    stored = re.sub(COLOUR.encode(), b"", stored)  # first, or many of them would not pass for text
    readings = from_bytes(stored, cp_isolation=ENCODINGS, threshold=0.5)
    best = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    text = re.sub(COLOUR, "", str(best))
    if best is None or (not may_be_marked_up and MARKUP.match(text)):
        raise ModelError(f"{path} is not plain text; save it again as plain text, in UTF-8")
    return text


def text_files(folder: Path) -> list[Path]:
    """The .txt files under a folder, but not hidden ones such as the "._visit.txt" that a Mac leaves."""
    return [
        path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() == ".txt" and path.is_file()
    ]


def chosen_files(path: Path) -> list[Path]:
    """The file that a user named, or those in the folder."""
    files = text_files(path) if path.is_dir() else [path]
    if not files:
        raise ModelError(f"{path} has no .txt file; save the transcripts or notes as plain text")
    return files


def read_lines(path: Path, *, needs_doctor: bool = True) -> Iterator[Line]:
    """Unless `needs_doctor`, a dialogue that does not say who the doctor is reads as a note."""
    lines = [(*split_label(text), text) for text in split_lines(read_text(path)) if text.strip()]
    turns = Counter(speaker for speaker, _, _ in lines if speaker)
    doctors, headings = (
        sum(count for speaker, count in turns.items() if kind.fullmatch(speaker))
        for kind in (DOCTOR, NOTE_HEADING)
    )
    if doctors > headings:
        return _transcript(lines)
    spoken = sum(not TIMING.fullmatch(text) for _, _, text in lines)
    regulars = [speaker for speaker, count in turns.most_common(2) if count > max(1, headings, spoken / 8)]
    if needs_doctor and "speaker" in regulars:  # as `transcribe` labels a mono recording
        raise ModelError(f'{path}: cannot tell who spoke; change each "Speaker:" to "Doctor:" or "Patient:"')
    if needs_doctor and len(regulars) == 2:
        raise ModelError(
            f"{path}: cannot tell if {regulars[0]!r} or {regulars[1]!r} is the doctor; "
            'start the doctor\'s turns with "Doctor:"'
        )
    # In a note, "Patient:" heads one line, and "P:" among other headings is the plan.
    patients = ("pt", "patient") if headings else ("p", "pt", "patient")
    return (Line(text, False, speaker in patients) for speaker, _, text in lines)


def split_lines(text: str) -> list[str]:
    """Splits text into lines, or into turns if pasting has run them together."""
    lines, turns = text.splitlines(), NEXT_TURN.sub("\n", text).splitlines()
    return turns if len(turns) > 1.5 * len(lines) else lines


def split_label(text: str) -> tuple[str, str]:
    """Who speaks, if the line says, and the rest of it."""
    label = LABEL.match(text)
    return (
        (next(filter(None, label.groups())).lower().rstrip("."), text[label.end() :]) if label else ("", text)
    )


def _transcript(lines: list[tuple[str, str, str]]) -> Iterator[Line]:
    """A line with no label goes on with the speaker before it."""
    is_patients = False
    for speaker, said, whole in lines:
        if speaker:
            is_patients = not DOCTOR.fullmatch(speaker)
        if not TIMING.fullmatch(whole):
            name = speaker if is_patients and not PATIENT.fullmatch(speaker) else ""
            yield Line(said, bool(speaker), is_patients, name)
