"""The choice of separation rule."""

from enum import StrEnum

import numpy as np

from daemon.separation.echo_rule import EchoRule
from daemon.separation.energy_rule import EnergyRule
from daemon.separation.speakers import Separator, Window


class Separation(StrEnum):
    ECHO = "echo"
    ENERGY = "energy"

    def separator(self) -> Separator:
        return EchoRule() if self is Separation.ECHO else EnergyRule()


class ChangeableRule:
    """A separator whose rule a reload can change."""

    def __init__(self, choice: Separation) -> None:
        self._choice, self._rule = choice, choice.separator()
        self.lag = self._rule.lag

    def change_to(self, choice: Separation) -> None:
        if choice is not self._choice:
            self._choice, self._rule = choice, choice.separator()
            self.lag = self._rule.lag

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> Window:
        return self._rule.separate(lapel, line)
