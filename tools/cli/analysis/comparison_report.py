"""The page that `compare --report` writes."""

import numpy as np

from tools.cli.analysis import tables
from tools.cli.analysis.comparison import Comparison
from tools.cli.analysis.report import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Block,
    Notice,
    Plot,
    Report,
    Section,
    Table,
    Tiles,
    canvas,
    tick_label,
)
from tools.cli.analysis.tables import as_percent

MOST_ROWS = 25


def comparison_report(comparison: Comparison, notes: list[str]) -> Report:
    a, b = comparison.a, comparison.b
    tiles = [
        (f"{a.tally.wer:.2f}%", "word error rate of A"),
        (f"{b.tally.wer:.2f}%", "word error rate of B"),
        (f"{comparison.better} is better" if comparison.better else "No winner", "on this evidence"),
    ]
    sections = [
        Section(
            "Result",
            [Tiles(tiles), comparison.verdict, *map(Notice, notes), Table(*tables.side_table(comparison))],
        )
    ]
    if comparison.test and comparison.bootstrap:
        intervals = comparison.test.interval, comparison.bootstrap
        sections.append(
            Section("How sure is it?", [_intervals(comparison, *intervals), *tables.evidence(comparison)])
        )
    files: list[Block] = [
        _pairs(comparison) if comparison.is_paired else _groups(comparison),
        _files(comparison),
    ]
    title = "Two systems compared" if comparison.is_paired else "Two groups of visits compared"
    return Report(title, f"A is {a.source}, and B is {b.source}", [*sections, Section("Each file", files)])


def _intervals(comparison: Comparison, by_file: tuple[float, float], by_word: tuple[float, float]) -> Plot:
    figure, axes = canvas(1.8)
    lows, highs = zip(by_file, by_word, strict=True)
    axes.hlines([1, 0], lows, highs, color=BLUE, linewidth=4)
    axes.plot([comparison.mean_difference, comparison.difference], [1, 0], "o", color=INK, markersize=8)
    axes.axvline(0, color=GREY, linestyle="--")
    reach = 1.15 * max(*np.abs([*by_file, *by_word]), 0.1)
    axes.set(
        xlim=(-reach, reach),
        ylim=(-0.7, 1.7),
        xlabel="Points of error rate: B is better to the left, and A to the right",
    )
    axes.set_yticks([1, 0], ["A typical file (t-test)", "All words (bootstrap)"])
    meaning = "The dot is the difference found, and the bar where the true one likely lies. "
    return Plot.of(figure, meaning + "If a bar crosses the dashed line, the difference may be chance.")


def _pairs(comparison: Comparison) -> Plot:
    a, b, names = comparison.a.rates, comparison.b.rates, list(comparison.a.files)
    shown = np.argsort(-abs(b - a), kind="stable")[:MOST_ROWS]
    figure, axes = canvas(1.3 + 0.28 * len(shown))
    places = np.arange(len(shown))
    axes.hlines(places, a[shown], b[shown], color=GREY)
    axes.plot(a[shown], places, "s", color=ORANGE, label="A", markersize=8, clip_on=False)
    axes.plot(b[shown], places, "o", color=BLUE, label="B", clip_on=False)
    axes.set_yticks(places, [tick_label(names[n]) for n in shown])
    axes.set(xlabel="Errors for every 100 words", xlim=(0, None), ylim=(len(shown) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=2)
    meaning = (
        f"Further left is better. B wins on {(b < a).sum():,} of {len(a):,}, and loses on {(b > a).sum():,}."
    )
    return Plot.of(figure, meaning + f" These {MOST_ROWS} differ most." * (len(a) > MOST_ROWS))


def _groups(comparison: Comparison) -> Plot:
    figure, axes = canvas(2.2)
    for place, side, colour in ((1, comparison.a, ORANGE), (0, comparison.b, BLUE)):
        rates = side.rates
        axes.plot(rates, place + np.linspace(-0.15, 0.15, len(rates)), "o", color=colour, alpha=0.7)
        axes.vlines(rates.mean(), place - 0.3, place + 0.3, color=INK)
    axes.set_yticks([1, 0], ["A", "B"])
    axes.set(xlabel="Errors for every 100 words", xlim=(0, None))
    return Plot.of(figure, "Each dot is a file, and the line is its group's mean. Further left is better.")


def _files(comparison: Comparison) -> Table:
    a, b = comparison.a, comparison.b
    if comparison.is_paired:
        rows = [
            [name, f"{tally.words:,}", as_percent(first), as_percent(second), f"{second - first:+.1f}"]
            for (name, tally), first, second in zip(a.files.items(), a.rates, b.rates, strict=True)
        ]
        return Table(("File", "Words", "A", "B", "B less A"), rows)
    rows = [
        [group, name, f"{tally.words:,}", as_percent(tally.wer)]
        for group, side in (("A", a), ("B", b))
        for name, tally in side.files.items()
    ]
    return Table(("Group", "File", "Words", "WER"), rows)
