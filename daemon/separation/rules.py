"""The choice of separation rule."""

from enum import StrEnum

from daemon.separation.echo_rule import EchoRule
from daemon.separation.energy_rule import EnergyRule
from daemon.separation.speakers import Separator


class Separation(StrEnum):
    ECHO = "echo"
    ENERGY = "energy"

    def separator(self) -> Separator:
        return EchoRule() if self is Separation.ECHO else EnergyRule()
