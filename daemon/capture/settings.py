from typing import Self

from pydantic import Field

from daemon.separation.rules import Separation
from hw.device import Settings


class Capture(Settings):
    """The sound card. An option of `run` overrides the key of the same name."""

    device: str = "default"
    """An ALSA capture device, such as `hw:CARD=USB,DEV=0`."""
    lapel_channel: int = Field(0, ge=0, le=63)
    """The doctor's microphone: 0 is left, 1 right."""
    line_channel: int = Field(1, ge=0, le=63)
    """The call's line-out."""
    separation: Separation = Separation.ECHO
    """`energy` is only for a doctor who wears a headset."""

    def overridden(self, **options: object) -> Self:
        return self.model_copy(update={key: value for key, value in options.items() if value is not None})
