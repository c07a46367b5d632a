"""Loads the models, builds pipelines from them, and checks them on a known clip."""

import gc
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from daemon.asr.confidence.estimator import ConfidenceEstimator
from daemon.asr.decoder.beam import BeamSettings, Graph
from daemon.asr.decoder.look_ahead import LanguageScorer
from daemon.asr.decoder.prefixes import Prefixes
from daemon.asr.decoder.search import Decoder, TreeDecoder, build_graph
from daemon.asr.decoder.speech_gate import SpeechGate
from daemon.asr.decoder.stabiliser import Stabiliser
from daemon.asr.decoder.term_matcher import TermMatcher
from daemon.asr.decoder.term_rescorer import TermRescorer
from daemon.asr.frontend.channel_map import ChannelMap
from daemon.asr.frontend.frontend import AcousticFrontend
from daemon.asr.frontend.separation import separator_for
from daemon.asr.itn.punctuator import Punctuator
from daemon.asr.itn.writer import Writer
from daemon.asr.pipeline import Pipeline
from daemon.asr.streaming import StreamingDecoder
from daemon.common.process import return_free_memory
from daemon.protocol.events import MARKS, Word
from daemon.settings import Separation
from hw.audio.recording import Recording
from models.acoustic.network import AcousticModel
from models.acoustic.store import FETCH_AGAIN, ModelStore
from models.clinic.knowledge import Knowledge
from models.confidence.model import ConfidenceModel
from models.files import SHIPPED, ModelError
from models.language.classes import casing_of
from models.punctuation.model import Punctuation
from models.sound_kinds import SoundClassifier
from models.spelling.mishearing import LetterConfusions
from models.spelling.sound_alikes import SoundAlikes

KNOWN_CLIP, KNOWN_WORDS = SHIPPED / "known_clip.flac", "Take 2 tablets"
MOST_THREADS = 4  # a pass is too small to keep more busy


@dataclass(frozen=True)
class DecoderModels:
    """The models that turn encoder passes into captions: all but the acoustic model."""

    graph: Graph
    matcher: TermMatcher
    confidence: ConfidenceModel
    punctuation: Punctuation
    sounds: SoundClassifier
    casing: Mapping[str, str]

    @classmethod
    def of(cls, knowledge: Knowledge, pieces: Sequence[str]) -> "DecoderModels":
        terms, lexicon = knowledge.terms, knowledge.mixture.lexicon(knowledge.terms)
        graph = build_graph(knowledge.mixture, lexicon, pieces, BeamSettings())
        language = LanguageScorer(graph.tables, lexicon)
        sound_alikes = SoundAlikes(terms, LetterConfusions.shipped())
        matcher = TermMatcher(pieces, terms, language, sound_alikes, Prefixes(language, pieces))
        return cls(
            graph,
            matcher,
            ConfidenceModel.load(),
            Punctuation.shipped(),
            SoundClassifier.load(),
            casing_of(terms),
        )

    def decoder(self) -> Decoder:
        return TermRescorer(TreeDecoder(self.graph, self.matcher.pieces), self.matcher)

    def estimator(self) -> ConfidenceEstimator:
        return ConfidenceEstimator(self.matcher, self.confidence)

    def streaming_decoder(
        self,
        decoder: Decoder | None = None,
        estimator: ConfidenceEstimator | None = None,
        punctuator: Punctuator | None = None,
        new_stabiliser: Callable[[], Stabiliser] = Stabiliser,
    ) -> StreamingDecoder:
        self.graph.tables.cache.clear()  # its keys are pairs of the last visit's words
        writer = Writer(punctuator or Punctuator(self.punctuation), self.casing)
        return StreamingDecoder(
            decoder or self.decoder(),
            estimator or self.estimator(),
            SpeechGate(self.sounds),
            writer,
            new_stabiliser,
        )


@dataclass(frozen=True)
class Models:
    network: AcousticModel
    decoding: DecoderModels

    def for_patient(self) -> "Models":
        """Without the doctor's adapter, which suits no other voice."""
        return Models(self.network.with_adapter({}), self.decoding)

    def pipeline(self, separation: Separation = Separation.ECHO) -> Pipeline:
        return Pipeline(
            AcousticFrontend(separator_for(separation), self.network), self.decoding.streaming_decoder
        )


def load_models(store: ModelStore, knowledge: Knowledge, threads: int | None = None) -> Models:
    decoding, adapter = DecoderModels.of(knowledge, store.pieces()), knowledge.adapter
    del knowledge  # its arrays are laid out anew in the tables
    network = AcousticModel(store, threads or min(len(os.sched_getaffinity(0)), MOST_THREADS))
    models = verified(network.with_adapter(adapter), decoding)
    gc.collect()
    return_free_memory()
    gc.freeze()  # so that no later collection pauses to walk them
    return models


def verified(network: AcousticModel, decoding: DecoderModels) -> Models:
    """Checks that the models recognise a known clip, which also compiles the kernels."""
    models = Models(network, decoding)
    if _recognise_known_clip(models) != KNOWN_WORDS:
        # Damaged weights, or a kernel that is wrong for this processor, give blanks and no error.
        raise ModelError(
            f"the model fails to recognise a known clip; try without any --lm or profile, or {FETCH_AGAIN}"
        )
    decoding.matcher.warm_up()
    return models


def _recognise_known_clip(models: Models) -> str:
    events = models.pipeline().replay(ChannelMap(lapel=0, line=None).blocks(Recording(KNOWN_CLIP)))
    return " ".join(event.text for event in events if isinstance(event, Word) and event.text not in MARKS)
