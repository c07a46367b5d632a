"""Captions a staged recording in several ways, from one set of acoustic passes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from daemon.assembly import WordModels, load_models
from daemon.events import Event, json_line
from daemon.listener import Heard, Listener
from daemon.pipeline import Pipeline
from daemon.separation.rules import Separation
from daemon.transcriber import Transcriber
from models.clinic.knowledge import Knowledge
from models.language.mixture import Mixture
from tools.commands.options import model_store
from tools.measure.greedy import GreedyDecoder
from tools.measure.yardstick import Staged


class SideBySide(Transcriber):
    """Stands in for one transcriber, and keeps the events of each of several."""

    def __init__(self, transcribers: Mapping[str, Transcriber]) -> None:
        self._transcribers = transcribers
        self.events: dict[str, list[Event]] = {name: [] for name in transcribers}

    def transcribe(self, heard: Heard, now: float) -> list[Event]:
        for name, transcriber in self._transcribers.items():
            self.events[name] += transcriber.transcribe(heard, now)
        return []

    def finish(self, now: float) -> list[Event]:
        for name, transcriber in self._transcribers.items():
            self.events[name] += transcriber.finish(now)
        return []


def decode_each_way(
    wav: Path, separation: Separation = Separation.ECHO, other_lm: Path | None = None
) -> None:
    """Write the product's events to .jsonl, greedy decoding's to .greedy, and another model's to .other."""
    shipped = Knowledge.shipped()
    models = load_models(model_store(None), shipped, threads=1)
    words, pieces = models.words, models.network.pieces
    transcribers = {".jsonl": words.transcriber(), ".greedy": words.transcriber(GreedyDecoder(pieces))}
    if other_lm:
        other = WordModels.of(replace(shipped, mixture=Mixture.load(other_lm)), pieces)
        transcribers[".other"] = other.transcriber()
    ways = SideBySide(transcribers)
    pipeline = Pipeline(Listener(separation.separator(), models.network), lambda: ways)
    list(pipeline.replay([Staged.read(wav).sound]))
    for suffix, events in ways.events.items():
        wav.with_suffix(suffix).write_text("".join(map(json_line, events)))
