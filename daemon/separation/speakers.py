"""What a separation rule gives for each 0.1 s window."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import numpy as np


class Speaker(StrEnum):
    PAUSE = "pause"
    DOCTOR = "doctor"
    PATIENT = "patient"
    BOTH = "both"

    @classmethod
    def of(cls, *, doctor: bool, patient: bool) -> "Speaker":
        if doctor:
            return cls.BOTH if patient else cls.DOCTOR
        return cls.PATIENT if patient else cls.PAUSE

    @property
    def includes_doctor(self) -> bool:
        return self in (Speaker.DOCTOR, Speaker.BOTH)


@dataclass(frozen=True)
class Window:
    speaker: Speaker
    sound: np.ndarray  # the lapel, with as little of the patient as the rule can leave


class Separator(Protocol):
    lag: int  # samples by which a window's sound trails its input

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> Window: ...
