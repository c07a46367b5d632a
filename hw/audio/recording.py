"""A sound file, standing in for the sound card."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from hw.errors import DeviceError, library_chatter_muted

RATES = range(8_000, 384_001)
LOUDEST = 100.0  # floats may pass full scale, but not by 40 dB
SAME_SOUND = 0.999  # the correlation of channels that differ only by gain and coding noise

PROMISED_BYTES = re.compile(r"^ *(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", re.MULTILINE)
OPEN_ENDED = 0x7FFF0000  # a recorder that writes to a pipe promises at least this, to mean "unknown"
MP3_LENGTH_TAG = re.compile(rb"Xing|Info")
MP3_CLOSING_TAG = re.compile(rb"APETAGEX|LYRICSBEGIN")
SPARE_BYTES, PADDING_BYTES = 200, 2000  # a short closing tag; the frames that a length tag says to skip


class _ForwardOnly(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Or soundfile seeks after every read, which upsets MP3 and streamed FLAC."""
        return False

    def read_blocks(self, frames: int) -> Iterator[np.ndarray]:
        while len(block := self.read(frames, "float32", always_2d=True)):
            yield block


class Recording:
    """Reads the whole file once on opening, so that a damaged one is refused before any caption."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise DeviceError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
        if not path.stat().st_size:
            raise DeviceError(f"{path} is empty")
        with path.open("rb", buffering=0) as raw, library_chatter_muted(), self._decode(raw) as file:
            self.rate: int = file.samplerate
            self.channels: int = file.channels
            if self.rate not in RATES:
                raise DeviceError(f"{path} has a rate of {self.rate} Hz; use {RATES[0]} to {RATES[-1]}")
            frames, self.is_mono = self._survey(file)
            self.seconds = frames / self.rate
            # libsndfile stops without a word at the file's end or the header's, whichever is first.
            if _goes_on(raw, file.format):
                raise DeviceError(
                    f"{path} holds more sound than its header's {self.seconds:.1f} s; "
                    "save it again with an audio editor"
                )
            if _is_cut_short(raw, file, frames):
                raise DeviceError(f"{path} is truncated: it ends at {self.seconds:.1f} s")
        if not frames:
            raise DeviceError(f"{path} holds no sound")

    def blocks(self) -> Iterator[np.ndarray]:
        """Frames by channels, 50 ms at a time."""
        with self.path.open("rb", buffering=0) as raw:
            with library_chatter_muted():
                file = self._decode(raw)
            with file:
                yield from file.read_blocks(self.rate // 20)

    def _decode(self, raw: BinaryIO) -> _ForwardOnly:
        try:
            return _ForwardOnly(raw.fileno(), closefd=False)
        except soundfile.LibsndfileError:
            raise DeviceError(f"{self.path} is not WAV, FLAC or MP3 audio, or its start is damaged") from None

    def _survey(self, file: _ForwardOnly) -> tuple[int, bool]:
        """How many frames there are, and whether every channel holds the same sound."""
        frames, energies, likeness = 0, np.zeros(self.channels), np.zeros(self.channels)
        try:
            for block in file.read_blocks(self.rate):
                if not (np.abs(block) < LOUDEST).all():
                    raise DeviceError(
                        f"{self.path} is damaged near {frames // self.rate} s: impossible samples"
                    )
                frames += len(block)
                energies += (block**2).sum(axis=0)
                likeness += block[:, 0] @ block
        except soundfile.LibsndfileError:
            raise DeviceError(f"{self.path} is truncated or damaged after {frames // self.rate} s") from None
        return frames, bool((np.abs(likeness) > SAME_SOUND * np.sqrt(energies[0] * energies))[1:].all())


def _goes_on(raw: BinaryIO, kind: str) -> bool:
    """Whether the bytes after the decoded ones are sound, rather than tags."""
    position, following = raw.tell(), raw.read(2 * PADDING_BYTES)
    if len(following) <= SPARE_BYTES:
        return False
    if kind == "MP3":
        is_padding = len(following) <= PADDING_BYTES and _has_length_tag(raw)
        return not (is_padding or MP3_CLOSING_TAG.search(following))
    chunk = following[position % 2 :]  # chunks start on even bytes
    return kind in ("WAV", "WAVEX") and not re.match(rb"[\w ]{4}...[\0-\3]", chunk, re.DOTALL)


def _is_cut_short(raw: BinaryIO, file: soundfile.SoundFile, frames: int) -> bool:
    if promise := PROMISED_BYTES.search(file.extra_info):
        return int(promise[2]) < int(promise[1]) < OPEN_ENDED
    is_a_guess = file.format == "MP3" and not _has_length_tag(raw)
    return frames < file.frames < OPEN_ENDED and not is_a_guess


def _has_length_tag(mp3: BinaryIO) -> bool:
    mp3.seek(0)
    return MP3_LENGTH_TAG.search(mp3.read(1 << 16)) is not None
