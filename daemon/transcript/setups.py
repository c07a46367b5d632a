"""How a recording was made, and so how to tell its speakers apart. The sound itself is the evidence."""

from dataclasses import dataclass, replace
from enum import StrEnum

from daemon.separation.echo_rule import EchoRule
from daemon.separation.speakers import Separator, Speaker
from daemon.transcript.gate import Gate
from daemon.transcript.sources import OneFile, Source, TwoFiles
from daemon.transcript.survey import Leak, Survey, levels_of, offset_of, while_both_record
from daemon.wiring import Wiring
from hw.errors import DeviceError
from hw.recording import Recording

LOUDSPEAKER_S = 0.03  # a voice crosses a room sooner than this, and a call's sound comes out later


class Kind(StrEnum):
    LINE = "line"  # the appliance's: the lapel, and the call's line-out
    MICROPHONES = "microphones"  # one on each person
    MONO = "mono"


SOUNDS_LIKE = {Kind.LINE: "a lapel and a call's line", Kind.MICROPHONES: "a microphone on each person"}


@dataclass(frozen=True)
class Setup:
    source: Source
    kind: Kind
    survey: Survey
    note: str = ""  # what the user should know of it

    def separators(self, *, gate: bool = True, alone: Speaker = Speaker.BOTH) -> dict[Speaker, Separator]:
        """`alone` is who speaks in a mono recording."""
        if self.kind is Kind.MONO:
            return {alone: Gate(None)}
        if not gate:
            return {Speaker.DOCTOR: Gate(None), Speaker.PATIENT: Gate(None)}
        doctors, patients = self.survey.into_doctors, self.survey.into_patients
        return {
            Speaker.DOCTOR: EchoRule() if self.kind is Kind.LINE else Gate(doctors, patients),
            Speaker.PATIENT: Gate(patients, doctors),
        }


def setup_of(recording: Recording, asked: Kind | None = None, doctor: int = 0, patient: int = 1) -> Setup:
    """`doctor` and `patient` are channels."""
    if recording.is_mono:
        if asked not in (None, Kind.MONO):
            raise DeviceError(
                f"{recording.path} is mono, but --wiring {asked} needs two channels or two files"
            )
        return Setup(OneFile(recording, Wiring(0, None)), Kind.MONO, Survey())
    if (last := recording.channels - 1) < max(doctor, patient):
        raise DeviceError(f"{recording.path} has only channels 0 to {last}")
    source = OneFile(recording, Wiring(doctor, patient))
    survey = Survey.of(levels_of(source.blocks()))
    if asked is Kind.MONO or (survey.is_one_sound and not asked):
        return Setup(source, Kind.MONO, survey, "" if asked else "its channels hear everyone alike")
    if _is_late(survey.into_patients) and not _is_late(survey.into_doctors):
        swapped = f"channel {patient} echoes channel {doctor}, so the lapel and the line seem to be swapped"
        if asked:
            return Setup(source, asked, survey, swapped)
        raise DeviceError(
            f"{recording.path}: {swapped}; give --doctor-channel {patient}, or --wiring line if they are not"
        )
    found = Kind.LINE if _is_late(survey.into_doctors) else Kind.MICROPHONES if survey.into_patients else None
    if found and asked and asked is not found:
        return Setup(source, asked, survey, f"it sounds like {SOUNDS_LIKE[found]}; try without --wiring")
    return Setup(source, asked or found or Kind.LINE, survey)


def setup_of_pair(doctors: Recording, patients: Recording, asked: Kind | None = None) -> Setup | None:
    """Unless `asked`, None if the two do not hear each other, and so are of different visits."""
    source = TwoFiles(doctors, patients)
    offset_s = offset_of(levels_of(source.blocks()))
    if offset_s is None:
        note = "the files do not hear each other, so they are taken to start together"
        return Setup(source, asked, Survey(), note) if asked else None
    # The canceller needs each sound of the line before its echo.
    source = replace(source, offset_s=offset_s + 2 * LOUDSPEAKER_S * (asked is Kind.LINE))
    levels = levels_of(source.blocks())
    survey = Survey.of(levels if asked is Kind.LINE else while_both_record(levels))
    if survey.is_one_sound and not asked:
        return None
    note = f"the two files hear each other, so they are one visit, with the doctor in {doctors.path}"
    return Setup(source, asked or Kind.MICROPHONES, survey, "" if asked else note)


def _is_late(leak: Leak | None) -> bool:
    return leak is not None and leak.delay_s >= LOUDSPEAKER_S
