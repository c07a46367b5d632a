from typing import Self

from pydantic import Field, model_validator

from daemon.separation.rules import Separation
from hw.device import Settings


class Capture(Settings):
    """The sound card. An option of `run` overrides the key of the same name."""

    device: str = "default"
    """An ALSA capture device, such as `hw:CARD=USB,DEV=0`."""
    line_device: str | None = None
    """A second card, for the line. `device` is then the lapel's, and both channels may be 0."""
    lapel_channel: int = Field(0, ge=0, le=63)
    """The doctor's microphone: 0 is left, 1 right."""
    line_channel: int = Field(1, ge=0, le=63)
    """The call's line-out."""
    separation: Separation = Separation.ECHO
    """`energy` is only for a doctor who wears a headset."""

    @property
    def has_two_cards(self) -> bool:
        return self.line_device not in (None, "", self.device)

    @model_validator(mode="after")
    def _each_its_own_channel(self) -> Self:
        if clash := self.clash():
            raise ValueError(clash)
        return self

    def clash(self) -> str:
        """What is wrong with the channels, if anything. Options are not validated as the file is."""
        if self.has_two_cards or self.lapel_channel != self.line_channel:
            return ""
        return (
            f"the lapel's channel and the line's are both {self.line_channel}; "
            "give each its own, or name a second card as line_device"
        )

    def overridden(self, **options: object) -> Self:
        return self.model_copy(update={key: value for key, value in options.items() if value is not None})
