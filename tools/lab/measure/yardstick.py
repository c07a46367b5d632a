"""Runs the shared benchmark's staging and scoring programs (the yardstick), and reads their files."""

import json
import re
import runpy
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

from daemon.asr.timing import RATE

SHARED = Path(__file__).resolve().parents[4] / "shared"
OH_IN_NUMBER = re.compile(r"(?i)\boh\b(?= (?:oh|one|two|three|four|five|six|seven|eight|nine)\b)")


class ReferenceWord(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str

    def later(self, seconds: float) -> "ReferenceWord":
        return self._replace(start=self.start + seconds, end=self.end + seconds)


def read_reference(recording: Path) -> list[ReferenceWord]:
    """Reads the .tsv file beside a recording."""
    rows = [line.split("\t") for line in recording.with_suffix(".tsv").read_text().splitlines()[1:]]
    return [ReferenceWord(float(start), float(end), speaker, text) for start, end, speaker, text in rows]


def read_events(path: Path, kind: str) -> list[dict[str, Any]]:
    return [event for event in map(json.loads, path.read_text().splitlines()) if event["type"] == kind]


@dataclass(frozen=True)
class Staged:
    sound: np.ndarray  # samples by (lapel, line)
    words: list[ReferenceWord]

    @classmethod
    def read(cls, wav: Path) -> "Staged":
        return cls(soundfile.read(wav)[0], read_reference(wav))

    def write(self, wav: Path) -> None:
        soundfile.write(wav, self.sound.clip(-1, 1), RATE, "PCM_16")
        rows = ["\t".join(map(str, row)) + "\n" for row in (ReferenceWord._fields, *self.words)]
        wav.with_suffix(".tsv").write_text("".join(rows))

    def then(self, other: "Staged") -> "Staged":
        later = [word.later(len(self.sound) / RATE) for word in other.words]
        return Staged(np.concatenate([self.sound, other.sound]), self.words + later)

    def first(self, seconds: float) -> "Staged":
        return Staged(self.sound[: int(seconds * RATE)], [word for word in self.words if word.end <= seconds])


def stage(scene: str, recording: Path, folder: Path) -> Path:
    subprocess.run([sys.executable, SHARED / "yardstick/stage.py", scene, folder, recording], check=True)
    return folder / f"{recording.stem}.wav"


def score(wavs: list[Path], events_suffix: str) -> dict[str, Any]:
    pairs = [wav.with_suffix(suffix) for wav in wavs for suffix in (".tsv", events_suffix)]
    return json.loads(subprocess.check_output([sys.executable, SHARED / "yardstick/score.py", *pairs]))


def score_traps(wavs: list[Path], events_suffix: str) -> tuple[list[str], dict[str, int]]:
    """A line for each sentence that is not right, and the counts."""
    pairs = [wav.with_suffix(suffix) for wav in wavs for suffix in (".tsv", events_suffix)]
    program, traps = (SHARED / "yardstick" / name for name in ("traps.py", "traps.tsv"))
    *slips, figures = subprocess.check_output(
        [sys.executable, program, traps, *pairs], text=True
    ).splitlines()
    return slips, json.loads(figures)


class Slip(NamedTuple):
    """A stretch that differs, in spoken words. Either side may be empty."""

    said: list[str]
    shown: list[tuple[str, int]]  # each with the place of its text
    between: slice  # the places of the texts that lie between the right ones on either side


class ScoredAlignment(NamedTuple):
    is_right: dict[int, bool]  # by the place of each text that counts
    slips: list[Slip]


@cache
def scorer() -> dict[str, Any]:
    """The globals of the yardstick's score.py."""
    return runpy.run_path(str(SHARED / "yardstick/score.py"))


@cache
def stager() -> dict[str, Any]:
    """The globals of the yardstick's stage.py."""
    return runpy.run_path(str(SHARED / "yardstick/stage.py"))


def with_zeros_spelt(reference: Sequence[ReferenceWord]) -> list[ReferenceWord]:
    """The yardstick reads 0.05 as "point zero five", and so takes a right "point oh five" for wrong."""
    return [row._replace(text=OH_IN_NUMBER.sub("zero", row.text)) for row in reference]


def align(reference: Sequence[ReferenceWord], texts: Sequence[str]) -> ScoredAlignment:
    """Aligns shown texts with the doctor's reference words, just as the yardstick's scorer does."""
    tokens = scorer()["tokens"]
    said = [word for word, _ in tokens([each._asdict() for each in reference if each.speaker == "doctor"])]
    shown = [
        (word, row["n"]) for word, row in tokens([{"text": text, "n": n} for n, text in enumerate(texts)])
    ]
    alignment, was_equal = ScoredAlignment(dict.fromkeys((n for _, n in shown), True), []), True
    for step in Levenshtein.opcodes(said, [word for word, _ in shown]):
        if step.tag != "equal":
            if was_equal:
                first = shown[step.dest_start - 1][1] + 1 if step.dest_start else 0
                alignment.slips.append(Slip([], [], slice(0)))
            stop = shown[step.dest_end][1] if step.dest_end < len(shown) else len(texts)
            alignment.slips[-1] = alignment.slips[-1]._replace(between=slice(first, stop))
            alignment.slips[-1].said.extend(said[step.src_start : step.src_end])
            alignment.slips[-1].shown.extend(shown[step.dest_start : step.dest_end])
        was_equal = step.tag == "equal"
    alignment.is_right.update((n, False) for slip in alignment.slips for _, n in slip.shown)
    return alignment
