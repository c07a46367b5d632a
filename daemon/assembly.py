"""Loads the models, builds pipelines from them, and proves that they work."""

import gc
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from daemon.events import Word
from daemon.listener import Listener
from daemon.pipeline import Pipeline
from daemon.search.beam import Graph, Settings
from daemon.search.decoder import TreeDecoder, build_graph
from daemon.separation.echo_rule import EchoRule
from daemon.separation.energy_rule import EnergyRule
from daemon.separation.speakers import Separator
from daemon.transcriber import Transcriber
from daemon.wiring import Wiring
from hw.recording import Recording
from models.acoustic.network import Network
from models.acoustic.store import FETCH_AGAIN, ModelStore
from models.files import SHIPPED, ModelError
from models.language.trigram import SHIPPED_TRIGRAM, Trigram

KNOWN_CLIP, KNOWN_WORDS = SHIPPED / "known_clip.flac", "take two tablets"
MOST_THREADS = 4  # a pass is too small to keep more busy


class Separation(StrEnum):
    ECHO = "echo"
    ENERGY = "energy"

    def separator(self) -> Separator:
        return EchoRule() if self is Separation.ECHO else EnergyRule()


@dataclass(frozen=True)
class Models:
    network: Network
    graph: Graph

    def decoder(self) -> TreeDecoder:
        return TreeDecoder(self.graph, self.network.pieces)

    def pipeline(self, separation: Separation = Separation.ECHO) -> Pipeline:
        return Pipeline(Listener(separation.separator(), self.network), Transcriber(self.decoder()))


def load_models(store: ModelStore, trigram: Path = SHIPPED_TRIGRAM, threads: int | None = None) -> Models:
    """Returns only once they have recognised a known clip, which also compiles the search."""
    graph = build_graph(Trigram.load(trigram), store.pieces(), Settings())
    models = Models(Network(store, threads or min(len(os.sched_getaffinity(0)), MOST_THREADS)), graph)
    if _recognise_known_clip(models) != KNOWN_WORDS:
        # Damaged weights, or a processor whose int8 sums overflow, give blanks and no error.
        remedy = FETCH_AGAIN if trigram == SHIPPED_TRIGRAM else f"try without {trigram}, or {FETCH_AGAIN}"
        raise ModelError(f"the model in {store.folder} fails to recognise a known clip; {remedy}")
    gc.collect()
    gc.freeze()  # so that no later collection pauses to walk them
    return models


def _recognise_known_clip(models: Models) -> str:
    events = models.pipeline().replay(Wiring(lapel=0, line=None).blocks(Recording(KNOWN_CLIP)))
    return " ".join(event.text for event in events if isinstance(event, Word))
