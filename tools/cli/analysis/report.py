"""One self-contained HTML page of sections, tables and plots. Every string in it is shown as text.

figure, axes = canvas()
axes.barh(["Doctor", "Patient"], [4.1, 6.0], color=BLUE)
errors = Section("Errors", ["A paragraph.", Plot.of(figure, "What the plot means.")])
Report("Accuracy", "6 visits", [errors]).save(path)

This module loads matplotlib, so import it only when a report is asked for.
"""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tools.cli.common import save_privately

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#8a949e"
INK = "#1c2630"
NUMERIC = re.compile(r"[-+<>\u2212]? ?[\d.,]*\d ?%?( to .*| ± .*)?|-|")

matplotlib.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "font.size": 10,
        "grid.color": "#e3e8ec",
        "legend.frameon": False,
        "svg.fonttype": "none",  # text stays text, for search and screen readers
        "svg.hashsalt": "telecaption",  # the same figures give the same file
        "text.color": INK,
        "text.parse_math": False,  # a file's name may hold "$"
    }
)


def canvas(height: float = 3.0) -> tuple[Figure, Axes]:
    """A figure as wide as the page. The height is in inches."""
    figure = Figure(figsize=(8, height), layout="constrained")
    return figure, figure.add_subplot()


def tick_label(name: str) -> str:
    """A file's name, short enough to leave room for the plot."""
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= 30 else f"…{name[-29:]}"


@dataclass(frozen=True)
class Plot:
    svg: str
    meaning: str

    @classmethod
    def of(cls, figure: Figure, meaning: str) -> "Plot":
        drawing = io.StringIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
            figure.savefig(
                drawing, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
            )
        svg = drawing.getvalue()
        return cls(svg[svg.index("<svg") :], meaning)


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """Whether each column is numeric, and so aligned to the right."""
        return [all(NUMERIC.fullmatch(row[n]) for row in self.rows) for n in range(len(self.headings))]


@dataclass(frozen=True)
class Tiles:
    """The few figures to read first, each as (value, what it is)."""

    figures: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Notice:
    """A paragraph that must not be missed."""

    text: str


@dataclass(frozen=True)
class Excerpt:
    """Running text, as (text, mark) pairs. A mark is "" for plain text, "missed" or "added"."""

    label: str
    spans: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Fold:
    """Details that open at a click."""

    summary: str
    blocks: Sequence["Block"]


Block = str | Plot | Table | Tiles | Notice | Excerpt | Fold  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]

    def html(self) -> str:
        pages = Environment(
            loader=PackageLoader("tools.cli.analysis"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        pages.filters["kind"] = lambda block: type(block).__name__
        return pages.get_template("report.html").render(report=self)

    def save(self, path: Path) -> None:
        save_privately(path, self.html())
