"""Estimates the confidence of each word that is about to be shown, from the lattice and two forests."""

from collections.abc import Sequence

import numpy as np

from daemon.asr.confidence.acoustic_weighting import weighed_by_sound
from daemon.asr.confidence.confusion_network import confusion_network
from daemon.asr.confidence.critical_words import word_confidence
from daemon.asr.confidence.features import FeatureExtractor, WordInContext
from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.search import Decoder
from daemon.asr.decoder.term_matcher import TermMatcher
from models.confidence.model import ConfidenceModel

CONTEXT = 3  # words of lattice that are read before the first word to be scored


class ConfidenceEstimator:
    def __init__(self, matcher: TermMatcher, model: ConfidenceModel) -> None:
        self.features = FeatureExtractor(model.statistics, model.probe)
        self.matcher, self._model = matcher, model

    def confidences(
        self,
        words: Sequence[WordHypothesis],
        path: Sequence[WordHypothesis],
        decoder: Decoder,
        *,
        is_final: bool,
    ) -> list[WordConfidence]:
        """Scores `words`, which lie on `path`, the decoder's best path."""
        return self.weigh(self._contexts(words, path, decoder, is_final)) if words else []

    def weigh(self, contexts: Sequence[WordInContext]) -> list[WordConfidence]:
        features = np.array([context.features for context in contexts])
        chances = (
            self._model.is_right.chances(features).tolist(),
            self._model.hides_stake.chances(features).tolist(),
        )
        return [word_confidence(*each, self.matcher) for each in zip(contexts, *chances, strict=True)]

    def _contexts(
        self,
        words: Sequence[WordHypothesis],
        path: Sequence[WordHypothesis],
        decoder: Decoder,
        is_final: bool,
    ) -> list[WordInContext]:
        starts = [each.first_frame for each in path]
        places = [starts.index(word.first_frame) for word in words]
        slots = confusion_network(
            decoder.lattice(since=starts[max(0, places[0] - CONTEXT)]), path, is_final=is_final
        )
        slots = list(map(weighed_by_sound, slots, path))
        texts = [each.text for each in path]
        return [
            WordInContext(
                path[n],
                texts[:n],
                texts[n + 1 :],
                slots[n],
                self.features.extract(path, slots, n, self.matcher),
                self.features.states_of(path[n]),
            )
            for n in places
        ]
