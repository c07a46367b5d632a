"""The yardstick's two programs, and the files that they read and write."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from daemon.units import RATE

SHARED = Path(__file__).resolve().parents[3] / "shared"
TELECAPTION = str(Path(sys.executable).with_name("telecaption"))


class Said(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str

    def later(self, seconds: float) -> "Said":
        return self._replace(start=self.start + seconds, end=self.end + seconds)


@dataclass(frozen=True)
class Staged:
    sound: np.ndarray  # samples by (lapel, line)
    words: list[Said]

    @classmethod
    def read(cls, wav: Path) -> "Staged":
        rows = [line.split("\t") for line in wav.with_suffix(".tsv").read_text().splitlines()[1:]]
        words = [Said(float(start), float(end), speaker, text) for start, end, speaker, text in rows]
        return cls(soundfile.read(wav)[0], words)

    def write(self, wav: Path) -> None:
        soundfile.write(wav, self.sound.clip(-1, 1), RATE, "PCM_16")
        rows = ["\t".join(map(str, row)) + "\n" for row in (Said._fields, *self.words)]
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
