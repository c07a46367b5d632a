"""Reads a formulary as staff save it: a spreadsheet, a table as text, or a name on each line."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from models.clinic.entries import Entry, rare_words
from models.files import ModelError
from models.language.classes import WordClass
from models.language.documents import read_text

LARGEST = 5_000_000  # bytes
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = "\t;|,"
NAME_HEADING = re.compile(
    r"(((generic|brand|trade|drug|medication|medicine|med|product|item|active|other)s? ?)+"
    r"(name|description|ingredient)?|name|description|term|word|ingredient)s?"
    r"( ?(and )?(strength|form|dose|s))*"
)
CLASS_HEADING, SOUND_HEADING = re.compile(r"(word )?class"), re.compile(r"sounds? ?like|pronunciation")
NOT_AN_ENTRY = re.compile(
    r"^\s*(#|sep=)|:\s*$|\b(formulary|list|updated|revised|exported|page \d)", re.IGNORECASE
)
BULLET = re.compile(r"^\s*\d+[.)]\s+")

Table = list[list[str]]


def read_formulary(path: Path, ordinary: Collection[str]) -> list[Entry]:
    if path.stat().st_size > LARGEST:
        raise ModelError(f"{path} is over {LARGEST // 1_000_000} MB; save only the column of names")
    try:
        tables = _sheets(path) if path.suffix.lower() in SPREADSHEETS else [_table(read_text(path))]
    except (CalamineError, csv.Error) as error:
        raise ModelError(f"cannot read {path} as a table ({error}); save it again as CSV") from error
    return [entry for table in tables for entry in _entries(table, path, ordinary)]


def _sheets(path: Path) -> list[Table]:
    book = CalamineWorkbook.from_path(path)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names)
    return [[[str(cell) for cell in row] for row in sheet] for sheet in sheets]


def _table(text: str) -> Table:
    """The separator is the one that gives a row of headings, or else the one on most lines."""
    lines = [line for line in text.splitlines() if line.strip()]

    def split(separator: str) -> Table:
        return list(
            csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True, strict=True)
        )

    def merit(separator: str) -> tuple[bool, int]:
        rows = (next(csv.reader([line], delimiter=separator)) for line in lines[:50])
        return any(len(row) > 1 and _is_headings(row) for row in rows), sum(
            separator in line for line in lines
        )

    return split(max(SEPARATORS, key=merit))


def _entries(table: Table, path: Path, ordinary: Collection[str]) -> list[Entry]:
    start = next((n for n, row in enumerate(table) if _is_headings(row)), None)
    headings = [] if start is None else [_heading(cell) for cell in table[start]]
    body = table if start is None else table[start + 1 :]
    rows = [row for row in body if not _is_remark(row) and not _is_headings(row)]

    def columns(pattern: re.Pattern[str]) -> list[int]:
        return [n for n, heading in enumerate(headings) if pattern.fullmatch(heading)]

    names = columns(NAME_HEADING) or _columns_with_names(rows, path, ordinary)
    entries = []
    for row in rows:
        texts, classes, sounds = (
            [row[n].strip() for n in wanted if n < len(row) and row[n].strip()]
            for wanted in (names, columns(CLASS_HEADING), columns(SOUND_HEADING))
        )
        # A pharmacy's own "class", such as "beta blocker", is none of ours.
        word_class = next((each for each in WordClass if _heading(each) in map(_heading, classes)), None)
        if sounds and len(texts) > 1:
            raise ModelError(f'{path}: "sounds like" could mean {" or ".join(texts)}; give each its own row')
        sounds_like = tuple(each for sound in sounds for each in re.split("[;/]", sound) if each.strip())
        entries += [Entry(BULLET.sub("", text), word_class, sounds_like) for text in texts]
    return entries


def _columns_with_names(rows: Table, path: Path, ordinary: Collection[str]) -> list[int]:
    cells = ((n, BULLET.sub("", cell)) for row in rows for n, cell in enumerate(row))
    columns = sorted({n for n, cell in cells if any(rare_words(cell, ordinary))})
    if len(columns) > 1 and len(rows) > 1:
        raise ModelError(
            f"{path}: columns {columns[0] + 1} and {columns[1] + 1} could both hold names; "
            'add a first row that says "name" above each column that does'
        )
    return columns


def _heading(cell: str) -> str:
    return " ".join(re.findall("[a-z]+", cell.lower()))


def _is_headings(row: list[str]) -> bool:
    return not re.search(r"\d", "".join(row)) and any(NAME_HEADING.fullmatch(_heading(cell)) for cell in row)


def _is_remark(row: list[str]) -> bool:
    filled = [cell for cell in row if cell.strip()]
    return not filled or NOT_AN_ENTRY.search(filled[0]) is not None
