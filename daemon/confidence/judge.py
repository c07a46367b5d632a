"""Gives each word that is about to be shown its verdict."""

from collections.abc import Sequence

import numpy as np

from daemon.confidence.evidence import Evidence, Witness
from daemon.confidence.network import Slot, confusion_network
from daemon.confidence.stakes import verdict_on
from daemon.confidence.verdict import Verdict
from daemon.search.decoder import Decoder, Guess
from daemon.search.ear import Ear
from models.confidence.model import ConfidenceModel

CONTEXT = 3  # words before the first that is judged


class Judge:
    """For one visit."""

    def __init__(self, ear: Ear, model: ConfidenceModel) -> None:
        self.witness, self.ear, self._model = Witness(model.habits), ear, model

    def verdicts(self, words: Sequence[Guess], path: Sequence[Guess], decoder: Decoder) -> list[Verdict]:
        """`words` are on `path`, which is the decoder's best."""
        if not words:
            return []
        starts = [each.first_frame for each in path]
        places = [starts.index(word.first_frame) for word in words]
        slots = confusion_network(decoder.lattice(since=starts[max(0, places[0] - CONTEXT)]), path)
        evidence = [self.witness.evidence(path, slots, n, self.ear.language) for n in places]
        return self.weigh(words, [slots[n] for n in places], evidence)

    def weigh(
        self, words: Sequence[Guess], slots: Sequence[Slot], evidence: Sequence[Evidence]
    ) -> list[Verdict]:
        confidences = self._model.confidences(np.array(evidence)).tolist()
        return [verdict_on(*each, self.ear) for each in zip(words, slots, confidences, strict=True)]
