"""Telecaption itself, with default settings, on the whole of both channels."""

from pathlib import Path

import soundfile

from daemon.asr.loader import Models, load_models
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import Unclear, Word
from models.acoustic.store import ModelStore, default_home
from models.clinic.knowledge import Knowledge
from tools.lab.benchmark.clock import Clock, Shown


def prepare() -> None:
    """Compile the kernels now, so that the compiler's memory is not measured."""
    _load()


def caption(wav: Path, clock: Clock) -> list[Shown]:
    """The pipeline is never told of a backlog, or its cheaper catching up would flatter its cost."""
    pipeline, length = _load().pipeline(), soundfile.info(wav).frames
    words = []
    for number, block in enumerate(soundfile.blocks(wav, WINDOW, dtype="float32"), 1):
        arrived = min(number * WINDOW, length)
        with clock.step(arrived / RATE):
            events = pipeline.feed(block) + (pipeline.flush() if arrived == length else [])
        words += [Shown(e.text, e.start, e.end, clock.now, e.doubtful) for e in events if isinstance(e, Word)]
        words += [
            Shown("", e.start, e.start, clock.now, type=e.type) for e in events if isinstance(e, Unclear)
        ]
    return words


def _load() -> Models:
    return load_models(ModelStore(default_home()), Knowledge.shipped())
