"""Gives each word that is about to be shown its verdict."""

from collections.abc import Sequence

import numpy as np

from daemon.confidence.by_sound import weighed_by_sound
from daemon.confidence.evidence import Case, Witness
from daemon.confidence.network import confusion_network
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

    def verdicts(
        self, words: Sequence[Guess], path: Sequence[Guess], decoder: Decoder, *, is_final: bool
    ) -> list[Verdict]:
        """`words` are on `path`, which is the decoder's best."""
        return self.weigh(self._cases(words, path, decoder, is_final)) if words else []

    def weigh(self, cases: Sequence[Case]) -> list[Verdict]:
        features = np.array([case.evidence for case in cases])
        chances = (
            self._model.is_right.chances(features).tolist(),
            self._model.hides_stake.chances(features).tolist(),
        )
        return [verdict_on(*each, self.ear) for each in zip(cases, *chances, strict=True)]

    def _cases(
        self, words: Sequence[Guess], path: Sequence[Guess], decoder: Decoder, is_final: bool
    ) -> list[Case]:
        starts = [each.first_frame for each in path]
        places = [starts.index(word.first_frame) for word in words]
        slots = confusion_network(
            decoder.lattice(since=starts[max(0, places[0] - CONTEXT)]), path, is_final=is_final
        )
        slots = list(map(weighed_by_sound, slots, path))
        texts = [each.text for each in path]
        return [
            Case(
                path[n], texts[:n], texts[n + 1 :], slots[n], self.witness.evidence(path, slots, n, self.ear)
            )
            for n in places
        ]
