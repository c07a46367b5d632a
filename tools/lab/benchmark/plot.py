"""Accuracy against delay, for a reader who has never heard of WER."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator

from tools.lab.benchmark.contenders import ContenderRole
from tools.lab.benchmark.contest import Standings

# Marks differ in shape as well as colour, for print and for colour-blind readers.
LOOKS = {
    ContenderRole.TELECAPTION: ("*", "#0072b2", 22),
    ContenderRole.SPIKE: ("o", "#555555", 10),
    ContenderRole.WHISPER_SMALL: ("s", "#d55e00", 10),
    ContenderRole.WHISPER_SMALL_BEAM: ("P", "#cc79a7", 11),
    ContenderRole.WHISPER_BASE: ("D", "#e69f00", 9),
    ContenderRole.POCKETSPHINX: ("^", "#009e73", 11),
}
TICKS = (0, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)
ROOM = 1.5  # each axis runs to this multiple of its furthest mark


def draw(standings: Standings) -> Figure:
    figure = Figure(figsize=(8.5, 7), layout=ConstrainedLayoutEngine(h_pad=0.15, w_pad=0.15))
    axes = figure.subplots()
    slowest, worst = 1.0, 5.0
    for part, result in standings.results.items():
        if result.delay_p50 is None or result.delay_p95 is None:
            continue
        marker, colour, size = LOOKS[part]
        name = standings.entered[part].name
        label = f"{name}: {result.wer:.1f} wrong in 100, usually after {result.delay_p50:.1f} s"
        axes.plot([result.delay_p50, result.delay_p95], [result.wer] * 2, "-|", color=colour, markersize=9)
        axes.plot(
            result.delay_p50, result.wer, marker, color=colour, markersize=size, label=label, clip_on=False
        )
        slowest, worst = max(slowest, result.delay_p95), max(worst, result.wer)

    # The axes are logarithmic except near zero, so that the best are not crowded into a corner.
    axes.set_xscale("symlog", linthresh=0.5, linscale=0.3)
    axes.set_yscale("symlog", linthresh=2, linscale=0.3)
    axes.set_xticks(TICKS, [f"{tick:g} s" for tick in TICKS])
    axes.set_yticks(whole := [tick for tick in TICKS if tick not in (0.5, 1)], map(str, whole))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.set(xlim=(0, slowest * ROOM), ylim=(0, worst * ROOM))
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)

    axes.set_title("How right are the captions, and how soon?", fontsize=15, fontweight="bold", loc="left")
    axes.set_xlabel("Wait from a spoken word to its caption, on one processor core", fontsize=12)
    axes.set_ylabel("Words wrong in every 100", fontsize=12)
    axes.text(0.015, 0.02, "↙ Better: sooner, and fewer mistakes", transform=axes.transAxes, fontsize=11)
    if axes.lines:
        key = "A mark is the usual wait. 19 words in 20 have come by the end of its line."
        figure.legend(loc="outside lower center", title=key, frameon=False, fontsize=11, labelspacing=0.7)
    return figure


def save_plot(standings: Standings, path: Path) -> None:
    draw(standings).savefig(path, dpi=110)
