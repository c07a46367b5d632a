"""Recordings as two channels at 16 kHz: the doctor's, then the patient's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from daemon.transcript.survey import regrouped
from daemon.units import RATE
from daemon.wiring import Wiring
from hw.recording import Recording


@dataclass(frozen=True)
class OneFile:
    recording: Recording
    wiring: Wiring

    @property
    def seconds(self) -> float:
        return self.recording.seconds

    def blocks(self) -> Iterator[np.ndarray]:
        return (block for block in self.wiring.blocks(self.recording) if block is not None)


@dataclass(frozen=True)
class TwoFiles:
    """Time runs from the start of whichever began first, and the shorter is filled with silence."""

    doctors: Recording
    patients: Recording
    offset_s: float = 0.0  # by which the patient's recorder started first

    @property
    def seconds(self) -> float:
        return max(recording.seconds + wait for recording, wait in self._tracks)

    def blocks(self) -> Iterator[np.ndarray]:
        for pair in zip_longest(*(_seconds_of(*track) for track in self._tracks), fillvalue=np.zeros(0)):
            block = np.zeros((max(map(len, pair)), 2), np.float32)
            for channel, sound in enumerate(pair):
                block[: len(sound), channel] = sound
            yield block

    @property
    def _tracks(self) -> list[tuple[Recording, float]]:
        return [(self.doctors, max(0.0, self.offset_s)), (self.patients, max(0.0, -self.offset_s))]


def _seconds_of(recording: Recording, wait_s: float) -> Iterator[np.ndarray]:
    sound = (block[:, 0] for block in OneFile(recording, Wiring(lapel=0, line=None)).blocks())
    return regrouped(chain([np.zeros(round(wait_s * RATE), np.float32)], sound), RATE)


Source = OneFile | TwoFiles
