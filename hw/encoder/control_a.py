"""What to send to a caption encoder for each roll-up step. Its commands start with Control-A."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hw.encoder import cea608
from hw.encoder.roll_up_steps import COLUMNS, Move, RollUpStep

LEAVE_MODE = b"\x03"
ROW_FRAMES = 6  # the three doubled codes with which an encoder starts a row
# A packet holds at most a plain row. Shades and accents can quadruple a row, which would flood an encoder.
MOST_FRAMES = ROW_FRAMES + COLUMNS // 2


def command(text: str) -> bytes:
    return b"\x01" + text.encode() + b"\r" if text else b""


PROBE = command("?")


class Packet(NamedTuple):
    data: bytes
    frames: int = 0  # the video frames that the encoder needs to send it


@dataclass(frozen=True)
class PassThrough:
    """The mode in which the box makes the CEA-608. An empty `start` is for a device with no modes."""

    start: bytes
    window: cea608.RollUpWindow
    double_codes: bool
    parity_bit: bool

    @property
    def leave(self) -> bytes:
        """The bytes that leave this mode. They are harmless in any state of the encoder."""
        return LEAVE_MODE if self.start else self._bytes([cea608.PADDING * 2])

    def packets(self, step: RollUpStep, renewal: bytes = b"") -> list[Packet]:
        """A `renewal` is sent between rows. It leaves the mode, which is then entered again."""
        if self.start and step.move in (Move.ERASE, Move.FIRST_ROW):
            renewal = renewal or self.leave
        packets = [Packet(renewal + self.start if renewal else b"")]
        for pair in self.window.pairs(step):
            on_air = cea608.doubled([pair])  # the box or the encoder doubles the codes
            data, frames = packets.pop() if packets[-1].frames + len(on_air) <= MOST_FRAMES else Packet(b"")
            data += self._bytes(on_air if self.double_codes else [pair])
            packets.append(Packet(data, frames + len(on_air)))
        return packets

    def _bytes(self, pairs: list[bytes]) -> bytes:
        return cea608.with_parity(b"".join(pairs)) if self.parity_bit else b"".join(pairs)


@dataclass(frozen=True)
class Realtime:
    """The encoder makes the CEA-608 from plain text. This mode has no way to erase, so `eraser` does it."""

    start: bytes
    eraser: PassThrough
    spaces_words: bool
    leave = LEAVE_MODE

    def packets(self, step: RollUpStep, renewal: bytes = b"") -> list[Packet]:
        if step.move is Move.ERASE:
            return self.eraser.packets(step, renewal)
        if step.move is Move.FIRST_ROW:
            renewal = renewal or self.leave
        text = step.text.lstrip() + " " if self.spaces_words else step.text
        data = b"\r" if step.move is Move.NEXT_ROW else b""
        data += (renewal + self.start if renewal else b"") + text.encode()
        frames = sum(math.ceil((len(word) + 1) / 2) for word in text.split())  # each may be padded
        return [Packet(data, frames + (0 if step.move is Move.SAME_ROW else ROW_FRAMES))]
