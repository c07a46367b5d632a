"""The recognisers that the benchmark compares."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from tools.lab.benchmark import live, sphinx, spike, whisper
from tools.lab.benchmark.trial import Caption


class ContenderRole(StrEnum):
    TELECAPTION = "telecaption"
    SPIKE = "spike"
    WHISPER_SMALL = "whisper-small"
    WHISPER_SMALL_BEAM = "whisper-small-beam"
    WHISPER_BASE = "whisper-base"
    POCKETSPHINX = "pocketsphinx"
    HARD_SPEECH = "accents-and-traps"
    SEARCH = "search"


USUAL_PARTS = [part for part in ContenderRole if part is not ContenderRole.WHISPER_SMALL_BEAM]


@dataclass(frozen=True)
class Contender:
    name: str
    given: str
    packages: tuple[str, ...]
    caption: Caption
    prepare: Callable[[], None] | None = None


def contenders(cache: Path, checkpoint: Path | None = None) -> dict[ContenderRole, Contender]:
    def faster_whisper(size: str, beam: int = 1) -> Contender:
        converted = cache / f"whisper-{size}-int8"
        return Contender(
            f"faster-whisper {size}" + (f", beam {beam}" if beam > 1 else ""),
            "True turns, offline",
            ("faster-whisper", "ctranslate2"),
            partial(whisper.caption, converted, beam),
            partial(whisper.prepare, converted, f"openai/whisper-{size}"),
        )

    graphs = cache / "spike-graphs"
    return {
        ContenderRole.TELECAPTION: Contender(
            "Telecaption", "The whole call, live", ("telecaption", "numba"), live.caption, live.prepare
        ),
        ContenderRole.SPIKE: Contender(
            "Streaming prototype",
            "True turns, live",
            ("onnxruntime", "onnx"),
            partial(spike.caption, graphs),
            partial(spike.prepare, graphs, checkpoint),
        ),
        ContenderRole.WHISPER_SMALL: faster_whisper("small"),
        ContenderRole.WHISPER_SMALL_BEAM: faster_whisper("small", beam=5),
        ContenderRole.WHISPER_BASE: faster_whisper("base"),
        ContenderRole.POCKETSPHINX: Contender(
            "pocketsphinx", "True turns, offline", ("pocketsphinx",), sphinx.caption
        ),
    }
