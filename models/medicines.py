"""Strengths and usual doses of common medicines: to write numbers and doubt them, never to change one."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from models.files import SHIPPED
from models.language.spoken_forms import spoken_forms

TABLE = SHIPPED / "medicines.tsv"
MICROGRAMS_IN = {"micrograms": 1, "mg": 1000, "g": 1_000_000}
UNIT_NAMES = {
    "micrograms": ("microgram", "mcg", "ug", "µg", "mic"),
    "mg": ("mg", "milligram"),
    "g": ("g", "gram"),
    "units": ("unit", "international unit", "iu"),
    "mL": ("ml", "milliliter", "millilitre", "cc"),
    "%": ("%", "percent", "per cent"),
    "mEq": ("meq", "milliequivalent"),
}
UNIT_NAMED = {name: unit for unit, names in UNIT_NAMES.items() for name in names}
# A dose in one of these says how much drug there is, so a medicine that is never measured so is in doubt.
AMOUNTS_OF_DRUG = {*MICROGRAMS_IN, "units"}


@dataclass(frozen=True)
class DoseRange:
    least: Decimal
    greatest: Decimal
    unit: str

    def measures(self, unit: str) -> bool:
        return unit == self.unit or {unit, self.unit} <= MICROGRAMS_IN.keys()

    def holds(self, amount: Decimal, unit: str) -> bool:
        """Whether the amount is in the range. The unit must be one that the range `measures`."""
        converted = amount * MICROGRAMS_IN.get(unit, 1) / MICROGRAMS_IN.get(self.unit, 1)
        return self.least <= converted <= self.greatest


@dataclass(frozen=True)
class Medicine:
    unit: str  # a key of UNIT_NAMES
    strengths: tuple[tuple[Decimal, ...], ...]  # a number for each ingredient, in spoken order
    least: Decimal | None  # the smallest usual dose, children's and half tablets included
    greatest: Decimal | None  # the usual most in a day, or in one dose if that is more
    also: DoseRange | None = (
        None  # a range in a second unit, such as vitamin D's micrograms, or the grams of a gel
    )

    @property
    def is_combination(self) -> bool:
        """Whether any strength has several numbers, as the premixed insulins' do."""
        return any(len(strength) > 1 for strength in self.strengths)

    def is_plausible(self, amount: Decimal, unit: str) -> bool:
        """Whether a doctor might name this dose, in a written or spoken unit. True if unknown."""
        unit = UNIT_NAMED.get(unit.lower().removesuffix("s"), unit)
        if comparable := [doses for doses in self._ranges() if doses.measures(unit)]:
            return any(doses.holds(amount, unit) for doses in comparable)
        return not {unit, self.unit} <= AMOUNTS_OF_DRUG

    def _ranges(self) -> Iterator[DoseRange]:
        if self.least is not None and self.greatest is not None:
            yield DoseRange(self.least, self.greatest, self.unit)
        if self.also:
            yield self.also


@cache
def medicines() -> Mapping[str, Medicine]:
    """The table by each generic and brand name, as the acoustic model would spell it."""
    table: dict[str, Medicine] = {}
    for row in read_rows():
        medicine = _medicine_in(row)
        table |= {spoken: medicine for name in names_in(row) for spoken in spoken_forms(name)}
    return table


def read_rows() -> list[dict[str, str]]:
    lines = [line for line in TABLE.read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t", restval=""))


def names_in(row: Mapping[str, str]) -> list[str]:
    return [name for column in ("generic", "brands") for name in row[column].split(", ") if name]


def _medicine_in(row: Mapping[str, str]) -> Medicine:
    strengths = tuple(tuple(map(Decimal, each.split("/"))) for each in row["strengths"].split())
    least, greatest = (Decimal(row[column]) if row[column] else None for column in ("least", "greatest"))
    return Medicine(row["unit"], strengths, least, greatest, _range_in(row["also"]) if row["also"] else None)


def _range_in(cell: str) -> DoseRange:
    least, greatest, unit = cell.split()
    return DoseRange(Decimal(least), Decimal(greatest), unit)
