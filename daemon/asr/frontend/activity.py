"""What a separation rule gives for each 0.1 s window."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from daemon.protocol.events import Speaker


@dataclass(frozen=True)
class SeparatedWindow:
    speaker: Speaker
    sound: np.ndarray  # the lapel, with as little of the patient as the rule can leave


class Separator(Protocol):
    lag: int  # samples by which a window's sound trails its input

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> SeparatedWindow: ...
