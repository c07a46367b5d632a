"""Transcripts and notes as people save them, line by line, with who spoke."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from models.files import ModelError

LABEL = re.compile(r"\s*(?:(d|dr|doctor|clinician)|(p|pt|patient))\.?\s*[:;]+", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    text: str
    is_labelled: bool
    is_patients: bool


def read_text(path: Path) -> str:
    text = from_bytes(path.read_bytes()).best()
    if text is None:
        raise ModelError(f"{path} is not text; save it again as plain text")
    return str(text)


def text_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".txt" and path.is_file()]


def read_lines(path: Path) -> Iterator[Line]:
    """A line with no label goes on with the speaker before it."""
    is_patients = False
    for text in filter(str.strip, read_text(path).splitlines()):
        if label := LABEL.match(text):
            is_patients, text = bool(label[2]), text[label.end() :]
        yield Line(text, bool(label), is_patients)
