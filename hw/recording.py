"""A sound file, standing in for the sound card."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from hw.errors import DeviceError, library_chatter_muted

RATES = range(8_000, 384_001)
PROMISED_BYTES = re.compile(r"^ *(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", re.MULTILINE)
OPEN_ENDED = 0x7FFF0000  # a recorder that writes to a pipe promises at least this, to mean "unknown"
MP3_LENGTH_TAGS = (b"Xing", b"Info")
LOUDEST = 100.0  # floats may pass full scale, but not by 40 dB


class Recording:
    """Reads the whole file once on opening, so that a damaged one is refused before any caption."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise DeviceError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
        if not path.stat().st_size:
            raise DeviceError(f"{path} is empty")
        with library_chatter_muted(), self._open() as file:
            self.rate: int = file.samplerate
            self.channels: int = file.channels
            if self.rate not in RATES:
                raise DeviceError(f"{path} has a rate of {self.rate} Hz; use {RATES[0]} to {RATES[-1]}")
            frames, self.is_mono = self._survey(file)
            if self._is_cut_short(file, frames):
                raise DeviceError(f"{path} is truncated: it ends at {frames / self.rate:.1f} s")
        if not frames:
            raise DeviceError(f"{path} holds no sound")
        self.seconds = frames / self.rate

    def blocks(self) -> Iterator[np.ndarray]:
        """Frames by channels, 50 ms at a time."""
        with library_chatter_muted():
            file = self._open()
        with file:
            yield from _read(file, self.rate // 20)

    def _open(self) -> soundfile.SoundFile:
        self.path.open("rb").close()  # libsndfile would not say why it may not read a file
        try:
            return soundfile.SoundFile(self.path)
        except (soundfile.LibsndfileError, TypeError):  # TypeError is its answer to a .raw name
            raise DeviceError(f"{self.path} is not WAV, FLAC or MP3 audio, or its start is damaged") from None

    def _survey(self, file: soundfile.SoundFile) -> tuple[int, bool]:
        """How many frames there are, and whether every channel holds the same sound."""
        frames, energy, difference = 0, 0.0, 0.0
        try:
            for block in _read(file, self.rate):
                if not (np.abs(block) < LOUDEST).all():
                    raise DeviceError(
                        f"{self.path} is damaged near {frames // self.rate} s: impossible samples"
                    )
                frames += len(block)
                energy += float((block**2).sum())
                difference += float(((block - block[:, :1]) ** 2).sum())
        except soundfile.LibsndfileError:
            raise DeviceError(f"{self.path} is truncated or damaged after {frames // self.rate} s") from None
        return frames, self.channels == 1 or difference < 1e-5 * energy

    def _is_cut_short(self, file: soundfile.SoundFile, frames: int) -> bool:
        if promise := PROMISED_BYTES.search(file.extra_info):
            return int(promise[2]) < int(promise[1]) < OPEN_ENDED
        if file.format == "MP3":  # without a tag, its stated length is only a guess
            with self.path.open("rb") as raw:
                start = raw.read(1 << 16)
            return frames < file.frames and any(tag in start for tag in MP3_LENGTH_TAGS)
        return frames < file.frames < OPEN_ENDED


def _read(file: soundfile.SoundFile, frames: int) -> Iterator[np.ndarray]:
    while len(block := file.read(frames, "float32", always_2d=True)):
        yield block
