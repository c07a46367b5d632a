"""Finds the doctor's speech in a recording, and the corrected transcript that lies beside it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from daemon.asr.offline.conversation import segments_of
from daemon.asr.offline.setups import Setup, SetupKind
from daemon.protocol.events import Speaker
from models.acoustic.network import AcousticModel
from models.files import ModelError
from models.language.text import spoken_words
from tools.cli.adaptation.labelling import LONGEST_SEGMENT_S, UNUSABLE, Utterance, guessed, labelled
from tools.cli.analysis.normalising import plain_text
from tools.cli.analysis.numerals import spell_figures
from tools.cli.analysis.reading import Said, Who, read_transcript
from tools.cli.common import steps

TRANSCRIPT_SUFFIXES = (".txt", ".tsv", ".csv", ".vtt", ".srt", ".json")
NOT_MADE_OUT = re.compile(
    r"[\[(](?:unclear|inaudible|crosstalk|another language|\?)[^\[\]()]*[\])]", re.IGNORECASE
)


@dataclass(frozen=True)
class TranscribedRecording:
    setup: Setup
    turns: Sequence[Said]

    @property
    def words(self) -> int:
        return sum(not word.startswith(UNUSABLE) for word in self.spoken())

    def doctors_utterances(
        self, network: AcousticModel, is_drug: Callable[[str], bool], description: str
    ) -> list[Utterance]:
        doctor = {Speaker.DOCTOR: self.setup.separators(alone=Speaker.DOCTOR)[Speaker.DOCTOR]}
        with steps(description, math.ceil(self.setup.source.seconds)) as step:
            segments = segments_of(self.setup.by_the_second(step), doctor, LONGEST_SEGMENT_S)
            guesses = list(guessed((segment for _, segment in segments), network))
        return labelled(guesses, list(self.spoken()), is_drug)

    def spoken(self) -> Iterator[str]:
        """One channel has everyone's speech. Of two, the doctor's has only their own."""
        for who, text in self.turns:
            if who is Who.DOCTOR:
                for n, part in enumerate(NOT_MADE_OUT.split(text)):
                    yield from [UNUSABLE] * (n > 0) + spoken_words(spell_figures(plain_text(part)))
            elif self.setup.kind is SetupKind.MONO:
                yield from (UNUSABLE + word for word in spoken_words(text))


def turns_beside(recording: Path) -> list[Said]:
    turns = read_transcript(path := _transcript_beside(recording)).turns
    if not any(who is Who.DOCTOR for who, _ in turns):
        raise ModelError(
            f'{path} does not say which words are the doctor\'s; begin those turns with "Doctor:", '
            'and the others with "Patient:"'
        )
    return turns


def _transcript_beside(recording: Path) -> Path:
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
