import pytest

from tools.lab.benchmark.audio import Audio
from tools.lab.benchmark.contenders import Contender, ContenderRole
from tools.lab.benchmark.contest import Result, Standings
from tools.lab.benchmark.page import page, processor
from tools.lab.benchmark.plot import draw

STANDINGS = Standings(
    {
        part: Contender(part.title(), "Sound", ("numpy",), print)
        for part in ContenderRole
        if part not in (ContenderRole.SEARCH, ContenderRole.HARD_SPEECH)
    },
    {
        ContenderRole.TELECAPTION: Result(0, 2.4, 0.5, 1.1, 70, 1.04),
        ContenderRole.SPIKE: Result(6.4, 5, 0.6, 1.2, 100, 1.4),
        ContenderRole.WHISPER_SMALL: Result(6.1, 4.7, 8, 31, 140, 0.6),
        ContenderRole.WHISPER_BASE: Result(100, None, None, None, 40, 0.3),
    },
    {
        ContenderRole.WHISPER_SMALL_BEAM: "this | that",
        ContenderRole.POCKETSPHINX: "pocketsphinx is not installed",
    },
)


def test_the_page_gives_figures_excuses_and_ratios():
    lines = page(STANDINGS, Audio([], 200, 300), "the command", "plot.png", "## Search\n").splitlines()
    assert "| Telecaption | Sound | 0.00 | 2.4 | 0.50 | 1.10 | 70.0 | 0.350 | 1.04 |" in lines
    assert "| Spike | 0.700 | At most 0.6 | Missed |" in lines
    assert "| Whisper-Small | 0.500 | At most 0.25 | Missed |" in lines
    assert "## Search" in lines
    first = next(n for n, line in enumerate(lines) if line.startswith("| Recogniser"))
    table = lines[first : lines.index("", first)]
    assert [row.count("|") for row in table] == [10] * 8
    assert "No result: pocketsphinx is not installed" in table[-1]


def test_the_plot_shows_everyone_with_a_delay_within_its_axes():
    figure = draw(STANDINGS)
    [axes], [legend] = figure.axes, figure.legends
    assert [text.get_text().split(":")[0] for text in legend.texts] == [
        "Telecaption",
        "Spike",
        "Whisper-Small",
    ]
    assert axes.lines[-2].get_xydata().tolist() == [[8, 6.1], [31, 6.1]]
    assert all(axes.viewLim.contains(*point) for line in axes.lines for point in line.get_xydata())


@pytest.mark.parametrize(
    ("cpuinfo", "ending"),
    [
        ("model\t\t: 1\nmodel name\t: EPYC\nflags\t\t: sse avx2\n", "EPYC (model 1, AVX2, no VNNI)"),
        ("model name\t: N100\nflags\t\t: avx2 avx_vnni\n", "N100 (AVX2, AVX-VNNI)"),
        ("Features\t: fp asimddp\nCPU part\t: 0xd0b\n", " (CPU part 0xd0b, dotprod)"),
    ],
)
def test_the_processor_is_named(cpuinfo, ending):
    assert processor(cpuinfo).endswith(ending)
