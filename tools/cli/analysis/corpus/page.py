"""A contrast as a report. It shows figures and the texts' names, and none of their words."""

from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from tools.cli.analysis.corpus import interpretation
from tools.cli.analysis.corpus.contrast import Contrast
from tools.cli.analysis.corpus.texts import CHUNK
from tools.cli.analysis.report import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Notice,
    Plot,
    Report,
    Section,
    Table,
    Tiles,
    canvas,
)


def write_page(found: Contrast, path: Path) -> None:
    a, b = found.sides
    tiles = Tiles(
        [
            (f"{found.times_chance:.1f} times", "as far apart as by chance"),
            (f"{a.perplexity:.1f}", "perplexity of A"),
            (f"{b.perplexity:.1f}", "perplexity of B"),
        ]
    )
    sizes = Table(
        ["Text", "From", "Words", "Sentences"],
        [
            [letter, side.name, f"{side.words:,}", f"{side.sentences:,}"]
            for letter, side in zip("AB", found.sides, strict=True)
        ],
    )
    sections = [
        Section(
            "Is a profile worth making?",
            [tiles, interpretation.verdict(found), sizes, Notice(interpretation.caution(found))],
        ),
        Section("How far apart are they?", [_divergence_plot(found)]),
        Section("How hard is each to predict?", [_perplexity_plot(found)]),
    ]
    Report("How far two texts differ", f"{a.name} against {b.name}", sections).save(path)


def _divergence_plot(found: Contrast) -> Plot:
    figure, axes = canvas(2.4)
    labels, figures = zip(*interpretation.divergences(found), strict=True)
    lengths = [found.kl, found.chance, *(fmean(side.sampled_kl) for side in found.sides)]
    axes.bar_label(axes.barh(labels, lengths, color=[RED, INK, GREY, GREY]), figures, padding=4)
    axes.invert_yaxis()
    axes.margins(x=0.2)
    axes.set_xlabel("Symmetric KL divergence, in bits a word")
    return Plot.of(
        figure,
        "The top bar is how differently the two texts choose their words. The second is what chance gives, "
        "with the same sentences dealt into two piles at random. The texts differ if the top bar is over "
        f"{interpretation.DIFFERENT} times the second. "
        "The grey bars set each text against an imitation of itself.",
    )


def _perplexity_plot(found: Contrast) -> Plot:
    figure, axes = canvas()
    both = np.concatenate([side.chunk_perplexities for side in found.sides])
    edges = np.geomspace(both.min() / 1.2, both.max() * 1.2, int(np.clip(len(both) ** 0.5 * 2, 8, 40)))
    for letter, side, colour in zip("AB", found.sides, (BLUE, ORANGE), strict=True):
        chunks = side.chunk_perplexities
        shares = np.histogram(chunks, edges)[0] / len(chunks)
        axes.stairs(
            shares, edges, fill=True, color=colour, alpha=0.6, label=f"{letter}: {len(chunks):,} passages"
        )
    axes.set(xscale="log", xlabel="Perplexity (further right is harder)", ylabel="Share of passages")
    is_wide = edges[-1] > 5 * edges[0]
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_wide else range(1, 10)))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend()
    return Plot.of(
        figure,
        f"Each passage of {CHUNK} sentences is guessed from the rest of its own text. A perplexity of 50 is "
        "like choosing each word among 50 equally likely ones. Text further to the left repeats itself more, "
        "so the box has more to gain by learning it.",
    )
