"""Streams recordings through the pipeline's first half once, so that its second can be replayed fast."""

import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from daemon.events import Event
from daemon.listener import Heard, Listener
from daemon.pipeline import Pipeline
from daemon.separation.echo_rule import EchoRule
from daemon.transcriber import Transcriber
from daemon.units import RATE, WINDOW
from models.acoustic.network import Network
from models.acoustic.store import ModelStore, default_home
from tools.measure.yardstick import Staged, stage

PASSES = ".passes"


class Stenographer(Transcriber):
    """Stands in for a transcriber, and keeps what it is given."""

    def __init__(self) -> None:
        self.heard: list[Heard] = []

    def transcribe(self, heard: Heard, now: float) -> list[Event]:
        self.heard.append(heard)
        return []

    def finish(self, now: float) -> list[Event]:
        return []


def store_passes(trials: Sequence[tuple[str, Path]], folder: Path) -> list[Path]:
    """Stage each recording in its scene. Passes that `folder` already holds are not run again."""
    wavs = [stage(scene, recording, folder / scene) for scene, recording in trials]
    with ProcessPoolExecutor() as pool:
        list(pool.map(_store, [wav for wav in wavs if not wav.with_suffix(PASSES).exists()]))
    return wavs


def replay(wav: Path, transcriber: Transcriber) -> Iterator[Event]:
    windows: list[Heard] = pickle.loads(wav.with_suffix(PASSES).read_bytes())
    for taken, heard in enumerate(windows, 1):
        yield from transcriber.transcribe(heard, taken * WINDOW / RATE)
    yield from transcriber.finish(len(windows) * WINDOW / RATE)


def _store(wav: Path) -> None:
    listener, notes = Listener(EchoRule(), Network(ModelStore(default_home()), threads=1)), Stenographer()
    list(Pipeline(listener, lambda: notes).replay([Staged.read(wav).sound]))
    wav.with_suffix(PASSES).write_bytes(pickle.dumps(notes.heard))
