"""Finds the doctor's speech in a recording, and the corrected transcript that lies beside it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from daemon.asr.offline.conversation import segments_of
from daemon.asr.offline.crosstalk import regrouped
from daemon.asr.offline.setups import Setup, SetupKind
from daemon.asr.timing import RATE
from daemon.protocol.events import Speaker
from models.acoustic.network import AcousticModel
from models.files import ModelError
from models.language.text import spoken_words
from tools.cli.adaptation.labelling import LONGEST_SEGMENT_S, OTHER_SPEAKERS, Utterance, guessed, labelled
from tools.cli.analysis.numerals import spell_figures
from tools.cli.analysis.reading import Said, Who
from tools.cli.common import steps

TRANSCRIPT_SUFFIXES = (".txt", ".tsv", ".csv", ".vtt", ".srt", ".json")


@dataclass(frozen=True)
class TranscribedRecording:
    setup: Setup
    turns: Sequence[Said]

    @property
    def words(self) -> int:
        return sum(not word.startswith(OTHER_SPEAKERS) for word in self._words())

    def doctors_utterances(self, network: AcousticModel, description: str) -> list[Utterance]:
        separator = self.setup.separators(alone=Speaker.DOCTOR)[Speaker.DOCTOR]
        with steps(description, math.ceil(self.setup.source.seconds)) as step:

            def counted() -> Iterator[np.ndarray]:
                for second in regrouped(self.setup.source.blocks(), RATE):
                    yield second
                    step()

            segments = segments_of(counted(), {Speaker.DOCTOR: separator}, LONGEST_SEGMENT_S)
            guesses = list(guessed((segment for _, segment in segments), network))
        return labelled(guesses, list(self._words()))

    def _words(self) -> Iterator[str]:
        """One channel has everyone's speech. Of two, the doctor's has only their own."""
        for who, text in self.turns:
            if who is not Who.PATIENT:
                yield from spoken_words(spell_figures(text.lower()))
            elif self.setup.kind is SetupKind.MONO:
                yield from (OTHER_SPEAKERS + word for word in spoken_words(text))


def transcript_beside(recording: Path) -> Path:
    found = sorted(
        each
        for each in recording.parent.iterdir()
        if each.stem == recording.stem and each.suffix.lower() in TRANSCRIPT_SUFFIXES
    )
    if not found:
        raise ModelError(
            f"{recording} has no transcript; save the corrected one as {recording.with_suffix('.txt')}"
        )
    if found[1:]:
        raise ModelError(
            f"{recording} has both {found[0].name} and {found[1].name}; keep only the corrected one"
        )
    return found[0]
