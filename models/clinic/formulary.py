"""Reads a formulary as staff save it: a spreadsheet, a table as text, or a name on each line."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from models.clinic.entries import TermEntry, is_listed_medicine, rare_words
from models.files import ModelError
from models.language.classes import WordClass
from models.language.documents import read_text

LARGEST, MOST_CELLS = 5_000_000, 2_000_000  # the most bytes in a file, and cells in a sheet
SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = "\t;|,"
KIND = "generic|brand|trade|drug|medication|medicine|med|product|active|label|(non ?)?proprietary|preparation"
NAME_HEADINGS = [  # the first that has names is used: beside "Drug", "Description" is only a note
    re.compile(rf"({heading})s?( ?(and )?(strength|form|dose|s))*")
    for heading in (
        rf"(({KIND})s? ?(or )?)+(name|nm|ingredient)?|((item|other) )?name|term|word|ingredient",
        rf"(({KIND}|item) ?)?desc(ription)?",
        "item",
    )
]
CLASS_HEADING, SOUND_HEADING = re.compile(r"(word )?class"), re.compile(r"sounds? ?like|pronunciation")
LIST_HEADINGS = (
    "word",
    "class",
    "sounds like",
)  # `words list` writes these; its terms are read as they stand
STAFF_HEADING = re.compile(r"(tele)?phone( number)?|e ?mail( address)?|extension|role")
REMARK = re.compile(
    r"^(#(?!\d)|sep=)|:$|\b(formulary|list|updated|revised|exported|printed|prepared|approved|page \d"
    r"|clinic|hospital|pharmacy|practice|cent(er|re)|(sub)?total|agents|drugs|medications|misc(ellaneous)?"
    r"|\w{3,}(ic|ive|ant|[ai]tor|ker|cal|ial|ral|gal|oid|one|ine|ide|urea|in|ist|ogen)s|\w+olog(y|ic|ical))\b",
    re.IGNORECASE,
)
NUMBERED_INITIALISM = re.compile(r"[A-Z]{3,5}-?\d{1,2}")  # a name, even if its letters are an ordinary word
ASIDE = re.compile(r"\(|\s[-\u2013\u2014]\s")  # what follows is about a name: "vorasidenib (non-formulary)"

Table = list[list[str]]


@dataclass
class FormularySection:
    headings: list[str]
    rows: Table = field(default_factory=list)

    @property
    def is_word_list(self) -> bool:
        return set(LIST_HEADINGS) <= set(self.headings)

    def columns(self, *patterns: re.Pattern[str]) -> set[int]:
        return {
            n for n, heading in enumerate(self.headings) if any(each.fullmatch(heading) for each in patterns)
        }


@dataclass
class Formulary:
    ordinary: Collection[str]
    entries: list[TermEntry] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # skipped cells that may be names, for staff to see

    def read(self, tables: list[Table]) -> None:
        sections = [section for table in tables for section in self._sections(table)]
        has_headings = any(section.headings for section in sections)
        for section in sections:
            cells = [cell for row in section.rows for cell in row]
            is_aside = section.columns(STAFF_HEADING) or (has_headings and not section.headings)
            if is_aside and not any(map(_starts_with_medicine, cells)):  # a title, or a sheet of contacts
                self._pass_over(cells)
            else:
                self._take(section)

    def _sections(self, table: Table) -> Iterator[FormularySection]:
        section, name_columns = FormularySection([]), set[int]()
        for row in table:
            filled = [cell for cell in row if cell]
            # Under headings, "Generic" beside a drug is a value, and "Medications" alone is a subheading.
            names = _cells(row, name_columns)
            if _is_headings(row) and not any(
                self._has_name(cell) for cell in names if not _is_headings([cell])
            ):
                if len(filled) > 1 or not section.headings:
                    yield section
                    section = FormularySection([_heading(cell) for cell in row])
                    name_columns = section.columns(*NAME_HEADINGS)
            elif len(filled) == 1 and _is_remark(filled[0]):
                self._pass_over(filled)
            elif filled:
                section.rows.append(row)
        yield section

    def _take(self, section: FormularySection) -> None:
        names, sound_columns = self._name_columns(section), section.columns(SOUND_HEADING)
        width = len(section.headings)
        for row, word_class in zip(section.rows, _classes(section), strict=True):
            texts, sounds = _cells(row, names), _cells(row, sound_columns)
            if sounds and len(texts) > 1:
                raise ModelError(f'"sounds like" could mean {" or ".join(texts)}; give each its own row')
            spellings = tuple(each for sound in sounds for each in re.split("[;/]", sound) if each.strip())
            self.entries += [TermEntry(text, word_class, spellings, section.is_word_list) for text in texts]
            if width:  # beyond the headings, or on a row with no name, a drug may be out of its column
                self._pass_over(
                    [cell for n, cell in enumerate(row) if n not in names and (n >= width or not texts)]
                )

    def _name_columns(self, section: FormularySection) -> set[int]:
        if section.is_word_list:
            return {section.headings.index(LIST_HEADINGS[0])}
        cells = defaultdict(list)
        for row in section.rows:
            for n, cell in enumerate(row):
                if cell:
                    cells[n].append(cell)
        possible = {n for n in cells if any(map(self._has_name, cells[n]))}
        if not section.headings:
            if len(possible) > 1 and len(section.rows) > 1:
                first, second, *_ = sorted(possible)
                raise ModelError(
                    f"columns {first + 1} and {second + 1} could both hold names; "
                    'add a first row that says "name" above each column that does'
                )
            return possible
        headed = next(filter(None, (possible & section.columns(each) for each in NAME_HEADINGS)), ())
        # Whatever its heading, such as "Sold as", a column of known medicines holds names.
        evident = (n for n in possible if 2 * sum(map(_starts_with_medicine, cells[n])) > len(cells[n]))
        return {*headed, *evident} - section.columns(SOUND_HEADING)

    def _has_name(self, cell: str) -> bool:
        return any(rare_words(cell, self.ordinary)) or NUMBERED_INITIALISM.fullmatch(cell) is not None

    def _pass_over(self, cells: list[str]) -> None:
        self.passed_over += filter(self._has_name, cells)


def read_formulary(path: Path, ordinary: Collection[str]) -> Formulary:
    if path.stat().st_size > LARGEST:
        raise ModelError(f"{path} is over {LARGEST // 1_000_000} MB; save only the column of names")
    formulary = Formulary(ordinary)
    try:
        is_book = path.suffix.lower() in SPREADSHEETS
        tables = list(_sheets(path, formulary.passed_over)) if is_book else [_table(read_text(path))]
    except (CalamineError, csv.Error) as error:
        raise ModelError(f"cannot read {path} as a table ({error}); save it again as CSV") from error
    try:
        formulary.read(tables)
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    return formulary


def _sheets(path: Path, passed_over: list[str]) -> Iterator[Table]:
    book = CalamineWorkbook.from_path(path)
    for each in book.sheets_metadata:
        if each.visible != SheetVisibleEnum.Visible:
            passed_over.append(f"the hidden sheet {each.name}")
        elif each.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
            if sheet.height * sheet.width > MOST_CELLS:
                raise ModelError(
                    f"{path}: {each.name!r} spans over {MOST_CELLS:,} cells; save only the names"
                )
            yield [[str(cell).strip() for cell in row] for row in sheet.to_python()]


def _table(text: str) -> Table:
    """The separator is the one that gives a row of headings, or else the one on most lines."""
    lines = [line for line in text.splitlines() if line.strip()]

    def merit(separator: str) -> tuple[bool, int]:
        rows = (next(csv.reader([line], delimiter=separator)) for line in lines[:50] if separator in line)
        has_headings = any(len(row) > 1 and _is_headings(row) for row in rows)
        return has_headings, sum(separator in line for line in lines)

    best = max(SEPARATORS, key=merit)
    rows = csv.reader(io.StringIO("\n".join(lines)), delimiter=best, skipinitialspace=True, strict=True)
    return [[cell.strip() for cell in row] for row in rows]


def _classes(section: FormularySection) -> list[WordClass | None]:
    """Ignores a pharmacy's own classes, such as "beta blocker". One among word classes is an error."""
    ours = {_heading(each): each for each in WordClass if each is not WordClass.NUMBER}
    columns = section.columns(CLASS_HEADING)
    given = [_heading("".join(_cells(row, columns))) for row in section.rows]
    others = [each for each in given if each and each not in ours]
    if others and len(others) <= sum(each in ours for each in given):
        raise ModelError(f"{others[0]!r} is not a class; use {', '.join(ours.values())}")
    return [ours.get(each) for each in given]


def _cells(row: list[str], columns: set[int]) -> list[str]:
    return [cell for n, cell in enumerate(row) if cell and n in columns]


def _heading(cell: str) -> str:
    return " ".join(re.findall(r"[a-z]+|\d+", cell.lower()))


def _is_headings(row: list[str]) -> bool:
    is_headed = any(each.fullmatch(heading) for heading in map(_heading, row) for each in NAME_HEADINGS)
    return is_headed and not any(map(_starts_with_medicine, row))


def _is_remark(cell: str) -> bool:
    """Whether a cell is a title, a footer, or a subheading such as "Antineoplastics"."""
    is_a_drug = any(map(is_listed_medicine, rare_words(cell, ()))) and not cell.startswith("#")
    return not is_a_drug and REMARK.search(ASIDE.split(cell)[0]) is not None


def _starts_with_medicine(cell: str) -> bool:
    return is_listed_medicine(next(rare_words(cell, ()), ""))
