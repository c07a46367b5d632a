"""Works out which input is the lapel and which is the line."""

from collections.abc import Mapping
from typing import NamedTuple

from hw.errors import DeviceError
from tools.cli.technician.signal_analysis import CLEAR_CONTRAST_DB, Channel

TIE_DB, SAME_CARD_DB = 1, 20


class Input(NamedTuple):
    card: str
    channel: int

    @classmethod
    def parse(cls, text: str) -> "Input":
        card, _, channel = text.rpartition(":")
        if not (card and channel.isdecimal()) or card in ("hw", "plughw"):
            raise DeviceError(f"{text!r} is not a card and its channel, such as hw:CARD=USB,DEV=0:1")
        return cls(card, int(channel))

    def __str__(self) -> str:
        return f"channel {self.channel} of {self.card}"


def lapel_and_line(heard: Mapping[Input, Channel]) -> tuple[Input, Input]:
    """The lapel favours the doctor more than any other input does. The line carries only the far end."""
    lapels = {place: each for place, each in heard.items() if each.near.has_voice}
    if not lapels:
        raise DeviceError("no input heard the lapel; check its battery, mute switch and cable, and alsamixer")
    nearest = max(each.nearness for each in lapels.values())
    # Crosstalk copies one input into others. The loudest of them is the source.
    lapel = max(
        (place for place, each in lapels.items() if each.nearness > nearest - TIE_DB),
        key=lambda place: lapels[place].near.level,
    )
    limit = min(nearest, 0) - CLEAR_CONTRAST_DB
    lines = {place: each for place, each in heard.items() if each.far.has_voice and each.nearness < limit}
    if not lines:
        raise DeviceError(
            f"the lapel seems to be {lapel}, but no input carried the far end alone; "
            "check the line's cable, that the card has two separate inputs, and that sidetone is off"
        )
    # An input on the lapel's card shares its clock, so it is preferred.
    return lapel, max(
        lines, key=lambda place: lines[place].far.level + SAME_CARD_DB * (place.card == lapel.card)
    )


def capture_keys(lapel: Input, line: Input) -> dict[str, object]:
    return {
        "device": lapel.card,
        "lapel_channel": lapel.channel,
        "line_device": None if line.card == lapel.card else line.card,
        "line_channel": line.channel,
    }
