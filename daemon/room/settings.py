"""The sections of the config file that are not a device's."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field, model_validator

from hw.desk import Hold
from hw.device import Control, DeviceSettings, Settings


class Reading(Settings):
    """How long the patient has to read."""

    hold_seconds: float = Field(2.0, ge=0.5, le=5)
    """A row stays at least this long after its last word, unless new words have waited over 2 s."""
    clear_seconds: float = Field(10.0, ge=5, le=120)
    """The rows clear after this long with no new word."""
    pin_seconds: float = Field(20.0, ge=0, le=120)
    """A picture keeps the latest instruction with a dose for this long. 0 turns that off."""


class Pace(Settings):
    """The speech-rate light, in words a minute."""

    amber_above: int = Field(150, ge=60, le=400)
    """Green up to this."""
    red_above: int = Field(190, ge=60, le=400)
    """Amber up to this."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.red_above <= self.amber_above:
            raise ValueError(
                f"red_above ({self.red_above}) must be more than amber_above ({self.amber_above})"
            )
        return self


class ReviewRules(Settings):
    """Whether the doctor checks captions before the patient sees them."""

    hold: Hold = Hold.OFF
    """Which sentences wait: "all", or those with a "doubtful" dose or drug. Each visit starts so."""

    def require_sender(self, devices: Iterable[DeviceSettings]) -> None:
        if self.hold is not Hold.OFF and not any(Control.HOLD in each.controls for each in devices):
            raise ValueError(
                f'[review] hold is "{self.hold}", and nothing could send held text; '
                'enable the doctor\'s page, give a [[board]] or [[keypad]] a hold button, or use "off"'
            )


class VisitRules(Settings):
    """When the box listens."""

    start_paused: bool = True
    """Wait for the pause button after boot and after a new visit, or the corridor is captioned."""
    end_after_seconds: float = Field(300, ge=60, le=7200)
    """This much silence on both channels ends the visit. The last 30 s are a warning."""
    dead_lapel_seconds: float = Field(3, ge=1, le=3600)
    """A lapel with not even hiss for this long is a fault. Raise it for a microphone with a noise gate."""
