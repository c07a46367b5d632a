"""Capture from one ALSA device, whose channels are in lockstep because they share its clock."""

import select
import time
from collections.abc import Iterator

import alsaaudio
import numpy as np

from hw.errors import DeviceError, library_chatter_muted
from hw.pcm import sample_decoder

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
