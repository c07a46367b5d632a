"""Loads the models, builds pipelines from them, and proves that they work."""

import gc
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from daemon.confidence.judge import Judge
from daemon.events import MARKS, Word
from daemon.listener import Listener
from daemon.memory import return_free_memory
from daemon.pipeline import Pipeline
from daemon.search.beam import Graph, Settings
from daemon.search.by_ear import ByEar
from daemon.search.decoder import Decoder, TreeDecoder, build_graph
from daemon.search.ear import Ear
from daemon.search.language import Language
from daemon.separation.rules import Separation
from daemon.speech_gate import SpeechGate
from daemon.transcriber import Transcriber
from daemon.wiring import Wiring
from daemon.writing.sentences import Sentences
from daemon.writing.writer import Writer
from hw.recording import Recording
from models.acoustic.network import Network
from models.acoustic.store import FETCH_AGAIN, ModelStore
from models.clinic.knowledge import Knowledge
from models.confidence.model import ConfidenceModel
from models.files import SHIPPED, ModelError
from models.language.classes import casing_of
from models.punctuation.model import Punctuation
from models.sound_kinds import SoundClassifier
from models.spelling.mishearing import Mishearing
from models.spelling.sound_alikes import SoundAlikes

KNOWN_CLIP, KNOWN_WORDS = SHIPPED / "known_clip.flac", "Take 2 tablets"
MOST_THREADS = 4  # a pass is too small to keep more busy


@dataclass(frozen=True)
class WordModels:
    """All that it takes to turn acoustic passes into captions."""

    graph: Graph
    ear: Ear
    confidence: ConfidenceModel
    punctuation: Punctuation
    sounds: SoundClassifier
    casing: Mapping[str, str]

    @classmethod
    def of(cls, knowledge: Knowledge, pieces: Sequence[str]) -> "WordModels":
        terms, lexicon = knowledge.terms, knowledge.mixture.lexicon(knowledge.terms)
        graph = build_graph(knowledge.mixture, lexicon, pieces, Settings())
        ear = Ear(pieces, terms, Language(graph.tables, lexicon), SoundAlikes(terms, Mishearing.shipped()))
        return cls(
            graph,
            ear,
            ConfidenceModel.load(),
            Punctuation.shipped(),
            SoundClassifier.load(),
            casing_of(terms),
        )

    def decoder(self) -> Decoder:
        return ByEar(TreeDecoder(self.graph, self.ear.pieces), self.ear)

    def judge(self) -> Judge:
        return Judge(self.ear, self.confidence)

    def transcriber(
        self, decoder: Decoder | None = None, judge: Judge | None = None, sentences: Sentences | None = None
    ) -> Transcriber:
        self.graph.tables.cache.clear()  # its keys are pairs of the last visit's words
        writer = Writer(sentences or Sentences(self.punctuation), self.casing)
        return Transcriber(decoder or self.decoder(), judge or self.judge(), SpeechGate(self.sounds), writer)


@dataclass(frozen=True)
class Models:
    network: Network
    words: WordModels

    def pipeline(self, separation: Separation = Separation.ECHO) -> Pipeline:
        return Pipeline(Listener(separation.separator(), self.network), self.words.transcriber)


def load_models(store: ModelStore, knowledge: Knowledge, threads: int | None = None) -> Models:
    words = WordModels.of(knowledge, store.pieces())
    del knowledge  # its arrays are laid out anew in the tables
    models = proven(Network(store, threads or min(len(os.sched_getaffinity(0)), MOST_THREADS)), words)
    gc.collect()
    return_free_memory()
    gc.freeze()  # so that no later collection pauses to walk them
    return models


def proven(network: Network, words: WordModels) -> Models:
    """Returns only once they have recognised a known clip, which also compiles the kernels."""
    models = Models(network, words)
    if _recognise_known_clip(models) != KNOWN_WORDS:
        # Damaged weights, or a kernel that is wrong for this processor, give blanks and no error.
        raise ModelError(f"the model fails to recognise a known clip; try without any --lm, or {FETCH_AGAIN}")
    words.ear.warm_up()
    return models


def _recognise_known_clip(models: Models) -> str:
    events = models.pipeline().replay(Wiring(lapel=0, line=None).blocks(Recording(KNOWN_CLIP)))
    return " ".join(event.text for event in events if isinstance(event, Word) and event.text not in MARKS)
