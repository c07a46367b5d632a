"""What the sound says of the place between two words."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Boundary:
    silence_s: float = 0.0  # measured on the sound, since the model's word times hide pauses
    states: np.ndarray | None = field(default=None, compare=False)  # the encoder's, around the boundary
