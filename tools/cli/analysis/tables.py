"""The tables of `score` and `compare`, which the terminal and the report share."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from hw.text.folding import harmless
from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.kinds import TITLES, Confusions, Misses
from tools.cli.analysis.scoring import AlignedTurn, Scores
from tools.cli.analysis.topics import shipped_topics

if TYPE_CHECKING:  # that module loads scipy, which `score` does not need
    from tools.cli.analysis.comparison import Comparison

Grid = tuple[Sequence[str], Sequence[Sequence[str]]]  # headings and rows

COUNTS = ("Words", "Correct", "Substituted", "Deleted", "Inserted", "WER")
FIGURE = re.compile(r"[-+\d.,%]+")
WIDTH = 100


def as_percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1f}%"


def as_similarity(similarity: float | None) -> str:
    return "-" if similarity is None else f"{similarity:.2f}"


def similarity_scale() -> str:
    return (
        f"The same topics give 1, and visits for different complaints about {shipped_topics().unrelated:.2f}."
    )


def _counts(tally: ErrorCounts) -> list[str]:
    return [*(f"{count:,}" for count in (tally.words, *vars(tally).values())), as_percent(tally.wer)]


def speaker_table(scores: Scores) -> Grid:
    rows = [[who.capitalize(), *_counts(tally)] for who, tally in scores.speakers.items()]
    return ("Speaker", *COUNTS), rows if len(rows) == 1 else [*rows, ["All", *_counts(scores.tally)]]


def file_table(scores: Scores) -> Grid:
    speakers = list(scores.speakers) if len(scores.speakers) > 1 else []
    rows = [
        [
            file.name,
            *_counts(file.tally),
            *(as_percent(file.speakers.get(who, ErrorCounts()).wer) for who in speakers),
            as_similarity(file.similarity),
        ]
        for file in scores.files
    ]
    headings = ("File", "Words", "Correct", "Sub.", "Del.", "Ins.", "WER")
    return (*headings, *(who.capitalize() for who in speakers), "Topics"), rows


def miss_table(misses: dict[str, Misses]) -> Grid:
    return ("Kind", "Said", "Missed", "Miss rate", "Written, not said"), [
        [TITLES[kind], f"{each.said:,}", f"{each.missed:,}", as_percent(each.rate), f"{each.false:,}"]
        for kind, each in misses.items()
    ]


def confusion_table(confusions: Confusions, most: int) -> Grid:
    return ("Said", "Written", "Times"), [
        [said or "(nothing)", written or "(nothing)", f"{times:,}"]
        for (said, written), times in confusions.most_common(most)
    ]


def side_table(comparison: "Comparison") -> Grid:
    return ("", "Source", "Files", "Words", "Errors", "WER"), [
        [
            name,
            side.source,
            *(f"{n:,}" for n in (len(side.files), side.tally.words, side.tally.errors)),
            f"{side.tally.wer:.2f}%",
        ]
        for name, side in (("A", comparison.a), ("B", comparison.b))
    ]


def evidence(comparison: "Comparison") -> Iterator[str]:
    if test := comparison.test:
        name = "Paired t-test" if comparison.is_paired else "Welch's test"
        p = "p < 0.0001" if test.p < 0.0001 else f"p = {test.p:.4f}"
        yield (
            f"{name}, each file counting once: B less A is {comparison.mean_difference:+.2f} points, "
            f"95% interval {test.interval[0]:+.2f} to {test.interval[1]:+.2f} "
            f"(t = {test.t:.2f}, df = {test.df:.4g}, {p})."
        )
    if comparison.bootstrap:
        yield (
            f"Bootstrap, each word counting once: B less A is {comparison.difference:+.2f} points, "
            f"95% interval {comparison.bootstrap[0]:+.2f} to {comparison.bootstrap[1]:+.2f}."
        )


def as_text(table: Grid) -> str:
    headings, rows = table
    columns = []
    for heading, *cells in zip(headings, *rows, strict=True):
        justified = str.rjust if all(map(FIGURE.fullmatch, cells)) else str.ljust
        column = [harmless(cell) for cell in (heading, *cells)]
        width = max(map(len, column))
        columns.append([justified(cell, width) for cell in column])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def aligned_text(turns: Iterable[AlignedTurn]) -> Iterator[str]:
    """What was said above what was written. Errors are in capitals, and stars stand for no word."""
    for turn in turns:
        said, written = [], []
        for pair in turn.words:
            words = pair if pair[0] == pair[1] else [word.upper() for word in pair]
            width = max(map(len, words))
            said.append((words[0] or "*" * width).ljust(width, "\xa0"))
            written.append((words[1] or "*" * width).ljust(width, "\xa0"))
        yield f"{turn.who.capitalize()}:"
        for above, below in zip(
            *(textwrap.wrap(" ".join(row), WIDTH) for row in (said, written)), strict=False
        ):
            yield f"  said     {above}\n  written  {below}".replace("\xa0", " ")


def score_paragraphs(scores: Scores, misses: dict[str, Misses], aligned: bool) -> Iterator[str]:
    for file in scores.files:
        if aligned and file.aligned:
            yield "\n".join([harmless(file.name), *aligned_text(file.aligned)])
    if len(scores.files) > 1:
        yield as_text(file_table(scores))
    yield as_text(speaker_table(scores))
    yield as_text(miss_table(misses))
    if scores.confusions:
        yield as_text(confusion_table(scores.confusions, 10))
    summary = f"Word error rate: {as_percent(scores.tally.wer)} of {scores.tally.words:,} words."
    if scores.similarity is not None:
        summary += f"\nLikeness of topics: {scores.similarity:.2f}. {similarity_scale()}"
    yield summary
