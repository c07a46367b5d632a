"""python -m tools.lab.benchmark --help"""

import os

# Each library reads these as it loads, here and in the processes that are measured.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from daemon.common.errors import REFUSALS, ConfigError
from tools.cli.common import say
from tools.lab.benchmark.audio import stage_audio
from tools.lab.benchmark.contenders import USUAL_PARTS, ContenderRole, contenders
from tools.lab.benchmark.contest import compete, search_alone
from tools.lab.benchmark.hard_speech import hard_speech_section
from tools.lab.benchmark.page import page
from tools.lab.benchmark.plot import save_plot
from tools.lab.benchmark.startup import startup_section

PROJECT = Path(__file__).resolve().parents[3]


def benchmark(
    recordings: Annotated[list[Path], typer.Argument(help="From the shared corpus, such as dev/*.mp3.")],
    seconds: Annotated[int | None, typer.Option(min=1, help="Keep only this much of each.")] = None,
    only: Annotated[list[ContenderRole] | None, typer.Option(help="Run only this part. May repeat.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many run at once. Quote times only from 1.")] = 1,
    checkpoint: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Parakeet's, for the spike, instead of a download."),
    ] = None,
    folder: Annotated[
        Path, typer.Option(show_default="staged/benchmark", help="For converted models, audio and captions.")
    ] = PROJECT / "staged/benchmark",
    output: Annotated[
        Path, typer.Option(dir_okay=False, show_default="docs/benchmark.md", help="The plot goes beside it.")
    ] = PROJECT / "docs/benchmark.md",
) -> None:
    """Run Telecaption and its peers on the same audio, and write the table and the plot."""
    if output.suffix != ".md" or not os.access(output.parent, os.W_OK):
        raise ConfigError(f"--output {output} must be a .md file in a folder that can be written")
    parts, plot = only or USUAL_PARTS, output.with_suffix(".png")
    audio = stage_audio(recordings, seconds, folder)
    entered = {part: each for part, each in contenders(folder, checkpoint).items() if part in parts}
    startup = startup_section()  # first, so that its failure cannot lose an hour of results
    standings = compete(entered, audio.wavs, jobs, say)
    search = search_alone(audio.wavs, folder / "search", say) if ContenderRole.SEARCH in parts else ""
    finished = {part: entered[part] for part in standings.results}
    hard = hard_speech_section(finished, folder / "hard", say) if ContenderRole.HARD_SPEECH in parts else ""
    if not entered:
        typer.echo(search)
        return
    if not standings.results:
        raise ConfigError(f"nothing was measured, so {output} is left as it was")
    save_plot(standings, plot)
    command = _command(recordings, seconds, only or [], jobs)
    output.write_text(
        page(standings, audio, command, plot.name, "\n\n".join(filter(None, [hard, search.strip(), startup])))
    )
    say(f"Wrote {output} and {plot}")


def _command(recordings: list[Path], seconds: int | None, only: list[ContenderRole], jobs: int) -> str:
    """The command line to print, with only the options that affect the figures."""
    words = ["python", "-m", "tools.lab.benchmark", *(os.path.relpath(path, PROJECT) for path in recordings)]
    words += [f"--seconds={seconds}"] if seconds else []
    words += [f"--only={part}" for part in only]
    words += [f"--jobs={jobs}"] if jobs > 1 else []
    return shlex.join(words)


if __name__ == "__main__":
    try:
        typer.run(benchmark)
    except REFUSALS as error:
        sys.exit(f"benchmark: {error}")
