"""The `bench` command."""

import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from rich.console import Console
from rich.table import Column, Table

from daemon.asr.decoder.search import TreeDecoder
from daemon.asr.decoder.term_rescorer import TermRescorer
from daemon.asr.frontend.frontend import AcousticFrontend
from daemon.asr.frontend.separation import separator_for
from daemon.asr.pipeline import Pipeline
from daemon.settings import Separation
from hw.audio.recording import Recording
from tools.cli import options
from tools.cli.bench.picture import FULL_HD, HD, video_figures, watched_burn_in, watched_framebuffer
from tools.cli.bench.room import rate_to_light, running_in_background, word_to_picture
from tools.cli.commands.demo import CONSULTATION
from tools.cli.common import say

Part = TypeVar("Part")
STAGES = (
    "reading, resampling",
    "separation",
    "endpointing, features",
    "acoustic passes",
    "search",
    "term rescoring",
    "confidence",
    "stabiliser, writing",
)
READING, SEPARATION, FEATURES, PASSES, SEARCH, RESCORING, CONFIDENCE, WRITING = STAGES


class Stopwatch:
    """Charges each moment to the innermost stage that is running."""

    def __init__(self) -> None:
        self.processor: dict[str, float] = defaultdict(float)
        self.wall: dict[str, float] = defaultdict(float)
        self._stages = [READING]  # whatever happens outside the pipeline's parts
        self._since = time.process_time(), time.perf_counter()

    def watch(self, part: Part, stage: str) -> Part:
        """A stand-in for `part`, whose methods count as `stage`."""
        stopwatch = self

        class Watched:
            def __getattr__(self, name: str) -> Any:
                member = getattr(part, name)
                return stopwatch._during(stage)(member) if callable(member) else member

        return Watched()  # type: ignore[return-value]

    @contextmanager
    def _during(self, stage: str) -> Iterator[None]:
        self._charge()
        self._stages.append(stage)
        yield
        self._charge()
        self._stages.pop()

    def _charge(self) -> None:
        now = time.process_time(), time.perf_counter()
        self.processor[self._stages[-1]] += now[0] - self._since[0]
        self.wall[self._stages[-1]] += now[1] - self._since[1]
        self._since = now


def bench(
    file: Annotated[Path | None, typer.Argument(help="A recording to use instead of the demo's.")] = None,
    room: Annotated[
        bool, typer.Option("--room", help="Time the picture and the light instead. Takes 3 minutes.")
    ] = False,
    separation: options.SeparationRule = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Print what each stage costs for a second of audio."""
    recording = Recording(file or CONSULTATION, say)
    if room:
        options.model_store(model_dir).pieces()  # fails now if there is no model to share the machine with
        more = ["--model-dir", str(model_dir)] if model_dir else []
        _bench_room([sys.argv[0], "replay", "--realtime", str(recording.path), *more])
        return
    blocks = options.wire_recording(recording).blocks(recording)
    began = time.perf_counter()
    models = options.ready_models(model_dir, lm, threads)
    loading_s = time.perf_counter() - began

    stopwatch = Stopwatch()
    watch = stopwatch.watch
    frontend = AcousticFrontend(
        watch(separator_for(separation or Separation.ECHO), SEPARATION), watch(models.network, PASSES)
    )
    search = watch(TreeDecoder(models.decoding.graph, models.network.pieces), SEARCH)
    estimator = models.decoding.estimator()
    estimator.features = watch(estimator.features, CONFIDENCE)
    streaming_decoder = models.decoding.streaming_decoder(
        watch(TermRescorer(search, models.decoding.matcher), RESCORING), watch(estimator, CONFIDENCE)
    )
    for _ in Pipeline(watch(frontend, FEATURES), lambda: watch(streaming_decoder, WRITING)).replay(blocks):
        pass

    console = Console(highlight=False)
    console.print(f"Seconds for each second of audio, over {recording.seconds:.0f} s:")
    console.print(_table([stopwatch.processor, stopwatch.wall], recording.seconds))
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    console.print(f"Loading the models took {loading_s:.1f} s. Peak memory: {peak_gb:.2f} GB.")


def _bench_room(recognition: list[str]) -> None:
    figures = {}
    with running_in_background(recognition):
        for name, watching in {
            "word to framebuffer, 720p": watched_framebuffer(HD),
            "word to framebuffer, 1080p": watched_framebuffer(FULL_HD),
            "word to burn-in, 720p30": watched_burn_in(),
        }.items():
            with watching as watched:
                figures[name] = word_to_picture(watched)
        figures["rate to light"] = rate_to_light()
        figures["video through burn-in, raw"] = video_figures("raw")
        figures["video through burn-in, MJPEG"] = video_figures("mjpeg")
    columns = {"median_ms": ".0f", "p95_ms": ".0f", "worst_ms": ".0f", "fps": ".1f", "cores": ".2f"}
    table = Table("", *(Column(key.replace("_", " "), justify="right") for key in columns), box=None)
    for name, found in figures.items():
        table.add_row(
            name, *(format(found[key], form) if key in found else "" for key, form in columns.items())
        )
    Console(highlight=False).print("With stand-in devices, while another process recognises speech:", table)


def _table(clocks: list[dict[str, float]], seconds: float) -> Table:
    table = Table("stage", Column("processor", justify="right"), Column("wall", justify="right"), box=None)
    for stage in STAGES:
        table.add_row(stage, *(f"{clock[stage] / seconds:.4f}" for clock in clocks))
    table.add_row("total", *(f"{sum(clock.values()) / seconds:.4f}" for clock in clocks), style="bold")
    return table
