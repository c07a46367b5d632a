"""The usual mean and variance of each mel band of a doctor's speech, whatever its level."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.files import SHIPPED, written_whole

FORMAT = 1
SHIPPED_STATISTICS = SHIPPED / "speech_statistics.json"


@dataclass(frozen=True)
class SpeechStatistics:
    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def shipped(cls) -> "SpeechStatistics":
        stored = json.loads(SHIPPED_STATISTICS.read_bytes())
        return cls(np.array(stored["mean"], np.float32), np.array(stored["variance"], np.float32))

    def save(self, path: Path) -> None:
        rounded = {name: [round(float(x), 3) for x in values] for name, values in vars(self).items()}
        with written_whole(path) as draft:
            draft.write_text(json.dumps({"format": FORMAT, **rounded}) + "\n")
