"""Capture from one ALSA device, whose channels stay aligned because they share its clock."""

import re
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hw.audio import card_reader
from hw.audio.card_reader import FAILED, HEADER, OPENED, SOUND_AFTER_LOSS
from hw.errors import DeviceError

PERIOD_S = 0.05  # waking for each block is most of what an idle room costs
QUEUE_BYTES = 1 << 18  # the kernel doubles this, to about a second of stereo
STUCK_AFTER_S, RESTART_AFTER_S = 5.0, 0.5

INTEGER = re.compile(r"(?P<sign>[SU])(?P<bits>\d+)(?:_(?P<packed>3)?(?P<order>[LB])E)?")
FLOATS = {"FLOAT_LE": "<f4", "FLOAT_BE": ">f4", "FLOAT64_LE": "<f8", "FLOAT64_BE": ">f8"}


@dataclass(frozen=True)
class SampleFormat:
    rate: int
    channels: int
    name: str


@dataclass(frozen=True)
class AudioBlock:
    sound: np.ndarray  # frames by channels
    rate: int
    ended_at: float  # by card_reader.now: never before the last frame was captured, and seldom long after
    follows_loss: bool


def sample_decoder(format_name: str) -> Callable[[bytes], np.ndarray] | None:
    """A function from bytes to samples between -1 and 1, or None if the format is not linear."""
    if format_name in FLOATS:
        return lambda data: np.frombuffer(data, FLOATS[format_name]).astype(np.float32)
    layout = INTEGER.fullmatch(format_name)
    if layout is None:
        return None
    bits = int(layout["bits"])
    width = 3 if layout["packed"] else bits // 8 if bits <= 16 else 4
    place_values = 256 ** np.arange(width)[:: -1 if layout["order"] == "B" else 1]
    half = 2 ** (bits - 1)

    def decode(data: bytes) -> np.ndarray:
        stored = np.frombuffer(data, np.uint8).reshape(-1, width) @ place_values
        unsigned = (stored + (half if layout["sign"] == "S" else 0)) % (2 * half)  # spare high bits go too
        return (unsigned / half - 1).astype(np.float32)

    return decode


def from_16_bits(data: bytes) -> np.ndarray:
    """Decodes the usual format, at a fraction of the general decoder's cost."""
    return np.frombuffer(data, "<i2") * np.float32(2**-15)


class ReconnectingCard:
    """A sound card whose methods never block. After a DeviceError it keeps retrying until closed."""

    def __init__(self, name: str, channels: int, patience_s: float) -> None:
        self.name, self._patience_s = name, patience_s
        self._command = [sys.executable, "-P", card_reader.__file__, name, str(channels), str(PERIOD_S)]
        self.format: SampleFormat | None = None  # None until the card opens
        self.link: socket.socket | None = None  # readable when there is something to receive
        self._reader: subprocess.Popen[bytes] | None = None
        self._message = memoryview(bytearray(2 * QUEUE_BYTES))
        self._is_new = True
        self._soundless_s = 0.0
        self._restart_in_s = 0.0

    def receive(self) -> AudioBlock | None:
        """The next block, if one is waiting."""
        while message := self._next_message():
            self._restart_in_s = STUCK_AFTER_S
            (kind, ended_at), body = HEADER.unpack_from(message), message[HEADER.size :]
            if kind == FAILED:
                self._soundless_s = 0
                raise DeviceError(body.decode())
            if kind == OPENED:
                rate, channels, name = body.decode().split()
                self.format, self._is_new = SampleFormat(int(rate), int(channels), name), True
                self._decode = from_16_bits if name == "S16_LE" else sample_decoder(name)
            elif self.format:
                self._soundless_s = 0
                if self._decode is None:
                    raise DeviceError(
                        f"{self.name} gives {self.format.name} samples; use its plughw: name to convert them"
                    )
                follows_loss, self._is_new = self._is_new or kind == SOUND_AFTER_LOSS, False
                sound = self._decode(body).reshape(-1, self.format.channels)
                return AudioBlock(sound, self.format.rate, ended_at, follows_loss)
        return None

    def note_wait(self, seconds: float) -> None:
        """Only time spent waiting counts as a stall, or a busy processor would pass for a hung card."""
        self._soundless_s += seconds
        self._restart_in_s -= seconds
        if self._restart_in_s <= 0:
            self._restart()
        if self._soundless_s >= self._patience_s:
            raise DeviceError(f"{self.name} has given no sound for {self._patience_s:g} s; plug it in again")

    def close(self) -> None:
        reader, link, self._reader, self.link = self._reader, self.link, None, None
        if reader:
            reader.kill()
            with suppress(subprocess.TimeoutExpired):  # stuck in a driver; subprocess reaps it later
                reader.wait(0.2)
        if link:
            link.close()

    def _restart(self) -> None:
        self.close()
        self._restart_in_s = STUCK_AFTER_S
        try:
            self.link, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, QUEUE_BYTES)
                # ALSA's own complaints would bury our one line, and Ctrl-C is not meant for the reader.
                self._reader = subprocess.Popen(
                    self._command, stdin=theirs.fileno(), stderr=subprocess.DEVNULL, start_new_session=True
                )
        except (OSError, ValueError) as error:
            raise self._reader_lost(f"cannot start to read {self.name}: {error}") from None

    def _next_message(self) -> bytes:
        try:
            size = self.link.recv_into(self._message, 0, socket.MSG_DONTWAIT) if self.link else None
        except BlockingIOError:
            size = None
        except OSError:
            size = 0
        if size == 0:
            raise self._reader_lost(f"{self.name} failed: the process that reads it has ended")
        return bytes(self._message[: size or 0])

    def _reader_lost(self, reason: str) -> DeviceError:
        self.close()
        self._soundless_s, self._restart_in_s = 0, RESTART_AFTER_S
        return DeviceError(reason)
