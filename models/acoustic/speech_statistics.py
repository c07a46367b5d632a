"""The usual mean and variance of each mel band of a doctor's speech, whatever its level."""

import json
from dataclasses import dataclass

import numpy as np

from models.files import SHIPPED

SHIPPED_STATISTICS = SHIPPED / "speech_statistics.json"


@dataclass(frozen=True)
class SpeechStatistics:
    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def shipped(cls) -> "SpeechStatistics":
        stored = json.loads(SHIPPED_STATISTICS.read_bytes())
        return cls(np.array(stored["mean"], np.float32), np.array(stored["variance"], np.float32))
