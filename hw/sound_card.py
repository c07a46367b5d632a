"""Capture from one ALSA device, whose channels are in lockstep because they share its clock."""

import select
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import alsaaudio
import numpy as np

from hw import card_reader
from hw.card_reader import FAILED, HEADER, OPENED, SOUND_AFTER_LOSS
from hw.errors import DeviceError, library_chatter_muted
from hw.pcm import sample_decoder

PERIOD_S = 0.025
QUEUE_BYTES = 1 << 18  # which the kernel doubles: about a second of stereo
STUCK_AFTER_S, RESTART_AFTER_S = 5.0, 0.5


@dataclass(frozen=True)
class Format:
    rate: int
    channels: int
    name: str


@dataclass(frozen=True)
class Block:
    sound: np.ndarray  # frames by channels
    rate: int
    ended_at: float  # by card_reader.now: never before the last frame was captured, and seldom long after
    follows_loss: bool


def from_16_bits(data: bytes) -> np.ndarray:
    """The usual format, at a fraction of the general decoder's cost."""
    return np.frombuffer(data, "<i2") * np.float32(2**-15)


class LastingCard:
    """No call waits for the device. After a DeviceError it goes on trying, until it is closed."""

    def __init__(self, name: str, channels: int, patience_s: float, period_s: float = PERIOD_S) -> None:
        self.name, self._patience_s = name, patience_s
        self._command = [sys.executable, "-P", card_reader.__file__, name, str(channels), str(period_s)]
        self.format: Format | None = None  # once it has opened
        self.link: socket.socket | None = None  # readable when there is something to receive
        self._reader: subprocess.Popen[bytes] | None = None
        self._message = memoryview(bytearray(2 * QUEUE_BYTES))
        self._is_new = True
        self._soundless_s = 0.0
        self._restart_in_s = 0.0

    def receive(self) -> Block | None:
        """The next block, if one is waiting."""
        while message := self._next_message():
            self._restart_in_s = STUCK_AFTER_S
            (kind, ended_at), body = HEADER.unpack_from(message), message[HEADER.size :]
            if kind == FAILED:
                self._soundless_s = 0
                raise DeviceError(body.decode())
            if kind == OPENED:
                rate, channels, name = body.decode().split()
                self.format, self._is_new = Format(int(rate), int(channels), name), True
                self._decode = from_16_bits if name == "S16_LE" else sample_decoder(name)
            elif self.format:
                self._soundless_s = 0
                if self._decode is None:
                    raise DeviceError(
                        f"{self.name} gives {self.format.name} samples; use its plughw: name to convert them"
                    )
                follows_loss, self._is_new = self._is_new or kind == SOUND_AFTER_LOSS, False
                sound = self._decode(body).reshape(-1, self.format.channels)
                return Block(sound, self.format.rate, ended_at, follows_loss)
        return None

    def note_wait(self, seconds: float) -> None:
        """Only time spent waiting counts against a card, or a starved processor would pass for a hung one."""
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


WANTED_RATE = 48_000  # most cards' own; asking for less would bring in ALSA's crude resampler
PERIOD_FRAMES, PERIODS = 1200, 40  # 25 ms each, and a second in all
HUNG_AFTER_S = 3.0


def open_capture(device: str, channels: int) -> alsaaudio.PCM:
    try:
        with library_chatter_muted():
            return alsaaudio.PCM(
                alsaaudio.PCM_CAPTURE,
                alsaaudio.PCM_NONBLOCK,
                device=device,
                rate=WANTED_RATE,
                channels=channels,
                format=alsaaudio.PCM_FORMAT_S16_LE,
                periodsize=PERIOD_FRAMES,
                periods=PERIODS,
            )
    except alsaaudio.ALSAAudioError as error:
        with library_chatter_muted():
            cards = ", ".join(f"hw:CARD={card},DEV=0" for card in alsaaudio.cards())
        choice = f"--device can be {cards}" if cards else "this machine has no sound card"
        raise DeviceError(f"cannot capture from ALSA: {error}; {choice}") from None


class SoundCard:
    def __init__(self, name: str, pcm: alsaaudio.PCM) -> None:
        self.name, self._pcm = name, pcm
        given = pcm.info()  # ALSA grants what it can, not what was asked, and does not say so
        self.rate: int = given["rate"]
        self.channels: int = given["channels"]
        self.format_name: str = given["format_name"]
        decode = sample_decoder(self.format_name)
        if decode is None:
            raise DeviceError(
                f"{name} gives {self.format_name} samples; use its plughw: name to convert them"
            )
        self._decode = decode

    def blocks(self) -> Iterator[np.ndarray | None]:
        """Frames by channels, for ever. None marks an overrun, which all channels suffer alike."""
        try:
            while True:
                frames, data = self._read()
                yield self._decode(data).reshape(frames, self.channels) if frames > 0 else None
        except alsaaudio.ALSAAudioError as error:
            raise DeviceError(f"{self.name} failed, or was unplugged: {error}") from None

    def _read(self) -> tuple[int, bytes]:
        deadline = time.monotonic() + HUNG_AFTER_S
        while not (read := self._pcm.read())[0]:
            if time.monotonic() > deadline:
                raise DeviceError(
                    f"{self.name} has given no sound for {HUNG_AFTER_S:.0f} s; plug it in again"
                )
            descriptors, poller = self._pcm.polldescriptors(), select.poll()
            for descriptor, mask in descriptors:
                poller.register(descriptor, mask)
            ready = dict(poller.poll(200))
            self._pcm.polldescriptors_revents([(each, ready.get(each, 0)) for each, _ in descriptors])
        return read
