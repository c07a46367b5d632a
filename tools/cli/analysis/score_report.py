"""The page that `score --report` writes."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from tools.cli.analysis import tables
from tools.cli.analysis.kinds import TITLES, Misses
from tools.cli.analysis.report import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Block,
    Excerpt,
    Fold,
    Notice,
    Plot,
    Report,
    Section,
    Table,
    Tiles,
    canvas,
    tick_label,
)
from tools.cli.analysis.scoring import AlignedTurn, FileScore, Scores
from tools.cli.analysis.tables import as_percent, as_similarity

MOST_BARS = 25
FEW = 30  # a miss rate on fewer words than this is unreliable
ERRORS = (("sub", "Wrong word", ORANGE), ("del", "Left out", BLUE), ("ins", "Added", GREEN))


def score_report(scores: Scores, misses: dict[str, Misses], subtitle: str, notes: list[str]) -> Report:
    tally = scores.tally
    tiles = [
        (as_percent(tally.wer), "word error rate (WER)"),
        (f"{tally.words:,}", f"words, in {len(scores.files):,} file{'s' * (len(scores.files) > 1)}"),
        (f"{misses['numbers'].missed:,} of {misses['numbers'].said:,}", "numbers and units missed"),
        (as_similarity(scores.similarity), "likeness of topics"),
    ]
    summary: list[Block] = [
        Tiles(tiles),
        f"For every 100 words spoken, {tally.wer:.1f} were wrong, left out or added. Case, punctuation, "
        "fillers and the way that a number is written do not count.",
        *map(Notice, notes),
        Table(*tables.speaker_table(scores)),
    ]
    topics = (
        f"Topics shows if the transcript is about the same things as the visit. {tables.similarity_scale()} "
        "It cannot see a wrong dose or a lost “not”."
    )
    sections = [
        Section("Summary", summary),
        Section("Words that matter most", list(_critical(misses, tally.words - tally.correct, tally.words))),
        Section("Each file", [_file_plot(scores.files), Table(*tables.file_table(scores), topics)]),
    ]
    if scores.confusions:
        advice = "A drug or term that is often wrong can be taught with “telecaption words add”."
        sections.append(
            Section("Commonest confusions", [Table(*tables.confusion_table(scores.confusions, 15), advice)])
        )
    return Report(
        "Accuracy of transcripts", subtitle, [*sections, Section("Word by word", list(_views(scores)))]
    )


def _critical(misses: dict[str, Misses], missed: int, words: int) -> Iterator[Block]:
    figure, axes = canvas(2.2)
    rates = [each.rate or 0.0 for each in misses.values()] + [100 * missed / words]
    bars = axes.barh(
        [*map(TITLES.__getitem__, misses), "All words"], rates, 0.6, color=[BLUE] * len(misses) + [GREY]
    )
    labels = [f"{each.missed:,} of {each.said:,}" if each.said else "none said" for each in misses.values()]
    axes.bar_label(bars, [*labels, f"{missed:,} of {words:,}"], padding=4)
    axes.set(xlabel="Missed, in percent", xlim=(0, max(*rates, 1) * 1.25))
    axes.invert_yaxis()
    yield Plot.of(
        figure, "A blue bar longer than the grey one is a kind of word that is missed more often than most."
    )
    yield Table(
        *tables.miss_table(misses),
        f"A rate from under {FEW} words is only a hint. Drugs are among the terms.",
    )
    for kind, each in misses.items():
        if each.confusions:
            yield Fold(f"{TITLES[kind]}: the errors", [Table(*tables.confusion_table(each.confusions, 50))])


def _file_plot(files: list[FileScore]) -> Plot:
    worst = sorted((file for file in files if file.tally.words), key=lambda file: -(file.tally.wer or 0))[
        :MOST_BARS
    ]
    figure, axes = canvas(1.2 + 0.28 * len(worst))
    places, left = range(len(worst)), np.zeros(len(worst))
    for rate, label, colour in ERRORS:
        widths = np.array([file.tally.rates[rate] for file in worst])
        bars = axes.barh(places, widths, 0.65, left, color=colour, label=label)
        left = left + widths
    axes.bar_label(bars, [as_percent(file.tally.wer) for file in worst], padding=4)
    axes.set_yticks(places, [tick_label(file.name) for file in worst])
    axes.set(xlabel="Errors for every 100 words", xlim=(0, max(left.max(), 1) * 1.12))
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(ERRORS))
    which = f"The {MOST_BARS} worst files" if len(files) > MOST_BARS else "Each file"
    return Plot.of(
        figure, f"{which}, by kind of error. Shorter is better. Listen to any that stands out from the rest."
    )


def _views(scores: Scores) -> Iterator[Block]:
    key = [("said, but not written", "missed"), ("written, but not said", "added")]
    yield Excerpt("Key", key)
    if not all(file.is_view_whole for file in scores.files):
        yield Notice("To keep this page small, only the first words are shown. Score a file alone to see it.")
    for file in scores.files:
        if file.aligned:
            turns = [Excerpt(turn.who.capitalize(), list(_spans(turn))) for turn in file.aligned]
            yield Fold(f"{file.name}: {as_percent(file.tally.wer)}", turns)


def _spans(turn: AlignedTurn) -> Iterator[tuple[str, str]]:
    for is_right, run in groupby(turn.words, lambda pair: pair[0] == pair[1]):
        said, written = (" ".join(filter(None, side)) for side in zip(*run, strict=True))
        spans = [(said, "")] if is_right else [(said, "missed"), (written, "added")]
        yield from (span for span in spans if span[0])
