"""Reads a transcript in text, table, subtitle or JSON form, which it detects from the content."""

import csv
import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from daemon.asr.offline.formats import VERSION
from daemon.protocol.events import MARKS
from models.files import ModelError
from models.language.documents import DOCTOR, MARKUP, PATIENT, TIME, read_text, split_label, split_lines

LARGEST = 64_000_000  # bytes
TITLE_LINES = 5
LINES_A_TURN = 200  # a longer turn is parted at a sentence's end, to be normalised in little memory

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
JSON_BELOW = re.compile(r'\{\s*"(?:type|version|turns)":')
CUE_TIMES = re.compile(rf"^\s*{TIME}\s*-->", re.MULTILINE)
CUE_TAG = re.compile(r"</?(?:c|u|i|b|font|\d\d:)[^<>]*>|</v>")
LEADING_TIME = re.compile(rf"\s*{TIME}(?:\s*(?:-+>?|\u2013)\s*{TIME})?")
SURE_TIME = re.compile(r"\s*(?:[\[(]|\d+:\d\d:\d\d)")
TEXT_COLUMNS = ("text", "word", "transcript", "utterance")


class Who(StrEnum):
    DOCTOR = "doctor"
    PATIENT = "patient"  # or anyone else but the doctor
    UNKNOWN = "unlabelled"


Said = tuple[Who, str]


@dataclass(frozen=True)
class ParsedTranscript:
    turns: list[Said]
    is_captions: bool = False  # known to be meant for the doctor's words alone
    title_lines: int = 0  # the count of lines skipped as a title


def read_transcript(path: Path) -> ParsedTranscript:
    if path.stat().st_size > LARGEST:
        raise ModelError(f"{path} is over {LARGEST // 1_000_000} MB; part it into a file for each visit")
    text = read_text(path, may_be_marked_up=True).lstrip("\ufeff")
    if JSON_START.match(text):
        return _from_json(path, text)
    start = "\n".join(text[:10_000].splitlines())
    if JSON_BELOW.search(start):
        raise ModelError(f"{path} has other text above its JSON; remove that")
    if MARKUP.match(text) or text.startswith("Scenarist_SCC") or "\0" in text.rstrip("\0"):
        raise ModelError(f"{path} is not plain text; save it again as plain text, in UTF-8")
    if CUE_TIMES.search(start) or start.lstrip().startswith("WEBVTT"):
        return _from_lines(list(_cue_rows(text.splitlines())), are_cues=True)
    lines = [line for line in split_lines(text) if line.strip() and not line.startswith("# ")]
    return _from_table(path, lines) or _from_lines(_without_times(lines))


def _from_json(path: Path, text: str) -> ParsedTranscript:
    try:
        found = list(_json_values(text))
        if "turns" in found[0]:
            if found[0].get("version", VERSION) != VERSION:
                raise ModelError(f"{path} is a transcript of another version; this release reads {VERSION}")
            return ParsedTranscript(
                _turns([(turn["speaker"].lower(), turn["text"]) for turn in found[0]["turns"]])
            )
        words = shown_words((each["text"], each.get("corrects")) for each in found if each["type"] == "word")
        return ParsedTranscript(_turns([(Who.DOCTOR, word) for word in words]), is_captions=True)
    except json.JSONDecodeError as error:
        raise ModelError(f"{path}: line {error.lineno} is not whole JSON") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise ModelError(f"{path} is JSON, but neither a transcript nor a file of events") from None


def shown_words(events: Iterable[tuple[str, str | None]]) -> list[str]:
    """Takes each word event's text and what it corrects, and gives what the reader is left with."""
    words: list[str] = []
    for text, corrects in events:
        if words and text in MARKS:  # "180, 2" is two numbers only if the comma clings to the first
            text = words.pop() + text
        elif words and corrects:
            words.pop()
        words.append(text)
    return words


def _json_values(text: str) -> Iterator[Any]:
    decoder, start, at = json.JSONDecoder(), re.compile(r"\S"), 0
    while following := start.search(text, at):
        value, at = decoder.raw_decode(text, following.start())
        yield from value if isinstance(value, list) else [value]


def _cue_rows(lines: list[str]) -> Iterator[str]:
    """The spoken lines of SRT or WebVTT. A bare number is a cue's id only above its times.

    Elsewhere it may be a dose, which pysubs2 drops. webvtt-py refuses times without milliseconds, and
    text on the same line as its times.
    """
    is_speech = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_name = CUE_TIMES.match(following) and line.strip().isdecimal()
        if CUE_TIMES.match(line):
            is_speech = True
            if said := re.sub(r"^(\s*\w+:\S+)+", "", LEADING_TIME.sub("", line, count=1)).strip():
                yield said
        elif is_speech and line.strip() and not is_name:
            yield html.unescape(CUE_TAG.sub("", line))
        elif not line.strip() and (following.startswith(("NOTE", "STYLE")) or _is_cue_name(following)):
            is_speech = False


def _is_cue_name(line: str) -> bool:
    return re.fullmatch(r"\S*\d\S*[-/]\S+|[a-z]+[-_]?\d+", line.strip()) is not None


def _from_table(path: Path, lines: list[str]) -> ParsedTranscript | None:
    for at, line in enumerate(lines[: TITLE_LINES + 1]):
        for separator in "\t,;|":
            headings = [cell.strip(' "').lower() for cell in line.split(separator)]
            column = next((name for name in TEXT_COLUMNS if name in headings), None)
            if not column and {"speaker", "start"}.issubset(headings):
                raise ModelError(f'{path} is a table with no column headed "text"')
            if column and {"speaker", "start"}.intersection(headings):
                # A tab is in no word, so a lone quotation mark in such a table is only punctuation.
                quoting: Any = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
                rows = csv.DictReader(
                    lines[at + 1 :], headings, restval="", delimiter=separator, quoting=quoting, strict=True
                )
                try:
                    return ParsedTranscript(_turns([_cells(row, column, separator) for row in rows]))
                except csv.Error:
                    raise ModelError(f"{path}: a quotation mark in the table is never closed") from None
    return None


def _cells(row: dict[Any, Any], column: str, separator: str) -> tuple[str, str]:
    text = separator.join([row[column], *row.get(None, [])])
    speaker = row.get("speaker", "").strip(' ".:').lower()
    return ("", "") if (speaker, text.lower()) == ("speaker", column) else (speaker, text)


def _without_times(lines: list[str]) -> list[str]:
    """A line that starts "2:30" is speech, unless many start so."""
    times = [LEADING_TIME.match(line) for line in lines]
    is_habit = sum(map(bool, times)) >= max(2, len(lines) / 4)
    return [
        line[time.end() :] if time and (is_habit or SURE_TIME.match(line)) else line
        for line, time in zip(lines, times, strict=True)
    ]


def _from_lines(lines: list[str], are_cues: bool = False) -> ParsedTranscript:
    split = [split_label(line) for line in lines]
    counts = Counter(label for label, _ in split if label)
    roles = {label for label in counts if DOCTOR.fullmatch(label) or PATIENT.fullmatch(label)}
    # A speaker's name is capitalised or frequent, unlike the start of "The plan is this: rest".
    names = {label for label in counts if counts[label] > 2 or "_" in label} | {
        label
        for (label, said), line in zip(split, lines, strict=True)
        if label and label not in roles and _is_like_a_name(line.removesuffix(said))
    }
    is_dialogue = sum(counts[label] for label in roles | names) >= max(2, len(lines) / 4)

    def is_label(label: str, said: str, line: str) -> bool:
        if label in roles:  # a caption's row may be just "doctor"
            return bool(said.strip()) or ":" in line or (is_dialogue and not are_cues)
        return is_dialogue and label in names

    labelled = [
        each if is_label(*each, line) else ("", line) for each, line in zip(split, lines, strict=True)
    ]
    first = next((n for n, (label, _) in enumerate(labelled) if label in roles), 0)
    above = [line.rstrip() for line in lines[: min(first, TITLE_LINES + 1)]]
    endings = (
        ("?", ".") if labelled and PATIENT.fullmatch(labelled[first][0]) else "?"
    )  # the doctor spoke first
    has_speech = any(line.endswith(endings) for line in above) or any(
        counts[label] > 1 for label, _ in labelled[: len(above)]
    )
    title = 0 if are_cues or first > TITLE_LINES or has_speech else first
    return ParsedTranscript(_turns(labelled[title:]), title_lines=title)


def _is_like_a_name(label: str) -> bool:
    return label.istitle() or label.isupper() or "<v" in label


def _turns(lines: list[tuple[str, str]]) -> list[Said]:
    """Join lines into turns. An unlabelled line continues the last speaker. Bare names give no roles."""
    labels = {label for label, _ in lines if label}
    doctors = set(filter(DOCTOR.fullmatch, labels))
    has_roles = doctors or (labels and all(map(PATIENT.fullmatch, labels)))
    roles = {label: Who.DOCTOR if label in doctors else Who.PATIENT for label in labels} if has_roles else {}
    return list(_joined(lines, roles))


def _joined(lines: Iterable[tuple[str, str]], roles: dict[str, Who]) -> Iterator[Said]:
    who = Who.DOCTOR if roles else Who.UNKNOWN
    turn: list[str] = []
    for label, text in lines:
        speaker = roles.get(label, who)
        is_long = len(turn) > LINES_A_TURN and (
            turn[-1].endswith((".", "?")) or len(turn) > 50 * LINES_A_TURN
        )
        if turn and (speaker is not who or is_long):
            yield who, " ".join(turn)
            turn = []
        who = speaker
        turn.append(text)
    if turn:
        yield who, " ".join(turn)
