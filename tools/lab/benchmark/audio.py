"""Stages the recordings that every contender hears."""

import re
from dataclasses import dataclass
from pathlib import Path

from daemon.asr.timing import RATE
from daemon.common.errors import ConfigError
from hw.audio.recording import Recording
from tools.lab.measure import yardstick
from tools.lab.measure.yardstick import SHARED, ReferenceWord, Staged

SCENE = "office"
ROW = re.compile(r"(?:\d+(?:\.\d+)?\t){2}(doctor|patient)\t[^\t\ufffd]*")


@dataclass(frozen=True)
class Audio:
    wavs: list[Path]
    seconds: float
    doctors_words: int  # as the yardstick counts them


def stage_audio(recordings: list[Path], seconds: int | None, folder: Path) -> Audio:
    _check(recordings)
    wavs = [yardstick.stage(SCENE, recording, folder / SCENE).resolve() for recording in recordings]
    samples, words = 0, 0
    for wav in wavs:
        staged = Staged.read(wav)
        if seconds is not None:
            staged = staged.first(seconds)
            staged.write(wav)
        samples += len(staged.sound)
        words += len(
            yardstick.scorer()["tokens"]([w._asdict() for w in staged.words if w.speaker == "doctor"])
        )
    if not words:
        raise ConfigError("the doctor says nothing in that much audio; give more --seconds")
    return Audio(wavs, samples / RATE, words)


def _check(recordings: list[Path]) -> None:
    if not SHARED.is_dir():
        raise ConfigError(f"{SHARED} is missing; it holds the yardstick and the corpus")
    if len({path.stem for path in recordings}) < len(recordings):
        raise ConfigError("two recordings have the same name; give each once")
    for path in recordings:
        recording, reference = Recording(path), path.with_suffix(".tsv")
        if (recording.channels, recording.rate) != (1, RATE):
            raise ConfigError(f"{path} is not mono at {RATE} Hz, as the corpus's recordings are")
        header, _, rows = reference.read_text(errors="replace").partition("\n")
        speakers = {match[1] if (match := ROW.fullmatch(row)) else None for row in rows.splitlines()}
        if header != "\t".join(ReferenceWord._fields) or speakers != {"doctor", "patient"}:
            raise ConfigError(
                f"{reference} must give {', '.join(ReferenceWord._fields)} for a doctor and a patient"
            )
