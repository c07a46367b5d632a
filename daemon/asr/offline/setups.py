"""Detects how a recording was wired, and chooses how to read its channels and separate its speakers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, zip_longest
from typing import Protocol

import numpy as np

from daemon.asr.frontend.activity import Separator
from daemon.asr.frontend.channel_map import ChannelMap
from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.offline.crosstalk import (
    Crosstalk,
    Leak,
    level_envelopes,
    offset_of,
    regrouped,
    while_both_record,
)
from daemon.asr.offline.crosstalk_gate import CrosstalkGate
from daemon.asr.timing import RATE
from daemon.protocol.events import Speaker
from hw.audio.recording import Recording
from hw.errors import DeviceError

LOUDSPEAKER_S = 0.03  # a voice crosses a room sooner than this, and a call's sound comes out later


@dataclass(frozen=True)
class OneFile:
    recording: Recording
    wiring: ChannelMap

    @property
    def seconds(self) -> float:
        return self.recording.seconds

    def blocks(self) -> Iterator[np.ndarray]:
        return (block for block in self.wiring.blocks(self.recording) if block is not None)


@dataclass(frozen=True)
class TwoFiles:
    """A file for each speaker. Time runs from the earlier start, and the shorter is padded."""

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
    sound = (block[:, 0] for block in OneFile(recording, ChannelMap(lapel=0, line=None)).blocks())
    return regrouped(chain([np.zeros(round(wait_s * RATE), np.float32)], sound), RATE)


class Source(Protocol):
    @property
    def seconds(self) -> float: ...

    def blocks(self) -> Iterator[np.ndarray]:
        """Samples by the doctor's channel and the patient's."""


class SetupKind(StrEnum):
    LINE = "line"  # the appliance's: the lapel, and the call's line-out
    MICROPHONES = "microphones"  # one on each person
    MONO = "mono"


SOUNDS_LIKE = {
    SetupKind.LINE: "a lapel and a call's line",
    SetupKind.MICROPHONES: "a microphone on each person",
}


@dataclass(frozen=True)
class Setup:
    source: Source
    kind: SetupKind
    survey: Crosstalk
    note: str = ""  # a remark for the user about what was detected

    def by_the_second(self, on_second: Callable[[], None]) -> Iterator[np.ndarray]:
        """The source's blocks, for a caller that shows progress."""
        for second in regrouped(self.source.blocks(), RATE):
            yield second
            on_second()

    def separators(self, *, gate: bool = True, alone: Speaker = Speaker.BOTH) -> dict[Speaker, Separator]:
        """`alone` is who speaks in a mono recording."""
        if self.kind is SetupKind.MONO:
            return {alone: CrosstalkGate(None)}
        if not gate:
            return {Speaker.DOCTOR: CrosstalkGate(None), Speaker.PATIENT: CrosstalkGate(None)}
        doctors, patients = self.survey.into_doctors, self.survey.into_patients
        return {
            Speaker.DOCTOR: EchoSeparator()
            if self.kind is SetupKind.LINE
            else CrosstalkGate(doctors, patients),
            Speaker.PATIENT: CrosstalkGate(patients, doctors),
        }


def setup_of(
    recording: Recording, asked: SetupKind | None = None, doctor: int = 0, patient: int = 1
) -> Setup:
    """Detects the setup of one file. `doctor` and `patient` are channel numbers."""
    if recording.is_mono:
        if asked not in (None, SetupKind.MONO):
            raise DeviceError(
                f"{recording.path} is mono, but --wiring {asked} needs two channels or two files"
            )
        return Setup(OneFile(recording, ChannelMap(0, None)), SetupKind.MONO, Crosstalk())
    if (last := recording.channels - 1) < max(doctor, patient):
        raise DeviceError(f"{recording.path} has only channels 0 to {last}")
    source = OneFile(recording, ChannelMap(doctor, patient))
    survey = Crosstalk.of(level_envelopes(source.blocks()))
    if asked is SetupKind.MONO or (survey.is_one_sound and not asked):
        return Setup(source, SetupKind.MONO, survey, "" if asked else "its channels hear everyone alike")
    if _is_late(survey.into_patients) and not _is_late(survey.into_doctors):
        swapped = f"channel {patient} echoes channel {doctor}, so the lapel and the line seem to be swapped"
        if asked:
            return Setup(source, asked, survey, swapped)
        raise DeviceError(
            f"{recording.path}: {swapped}; give --doctor-channel {patient}, or --wiring line if they are not"
        )
    found = (
        SetupKind.LINE
        if _is_late(survey.into_doctors)
        else SetupKind.MICROPHONES
        if survey.into_patients
        else None
    )
    if found and asked and asked is not found:
        return Setup(source, asked, survey, f"it sounds like {SOUNDS_LIKE[found]}; try without --wiring")
    return Setup(source, asked or found or SetupKind.LINE, survey)


def setup_of_pair(doctors: Recording, patients: Recording, asked: SetupKind | None = None) -> Setup | None:
    """Aligns two files. Unless a kind is `asked`, None if they seem to be of different visits."""
    source = TwoFiles(doctors, patients)
    offset_s = offset_of(level_envelopes(source.blocks()))
    if offset_s is None:
        note = "the files do not hear each other, so they are taken to start together"
        return Setup(source, asked, Crosstalk(), note) if asked else None
    # The canceller needs each sound of the line before its echo.
    source = replace(source, offset_s=offset_s + 2 * LOUDSPEAKER_S * (asked is SetupKind.LINE))
    levels = level_envelopes(source.blocks())
    survey = Crosstalk.of(levels if asked is SetupKind.LINE else while_both_record(levels))
    if survey.is_one_sound and not asked:
        return None
    note = f"the two files hear each other, so they are one visit, with the doctor in {doctors.path}"
    return Setup(source, asked or SetupKind.MICROPHONES, survey, "" if asked else note)


def _is_late(leak: Leak | None) -> bool:
    return leak is not None and leak.delay_s >= LOUDSPEAKER_S
