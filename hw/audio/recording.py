"""Reads a sound or video file through FFmpeg's libraries, as a stand-in for the sound card."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hw.errors import DeviceError

if TYPE_CHECKING:  # PyAV is slow to load, so each function imports it when called
    from av import AudioFrame
    from av.container import InputContainer

RATES = range(8_000, 384_001)
LOUDEST = 100.0  # floats may pass full scale, but not by 40 dB
SAME_SOUND = 0.999  # the correlation of channels that differ only by gain and coding noise
TOLERANCE_S = 0.05  # containers round their timestamps, and codecs pad their last frame

# With no playlist format and no protocol, a file cannot lead FFmpeg to another file or to the network.
FORMATS = "aiff,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav"
OPEN_OPTIONS = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
GUESSED_LENGTH = "Estimating duration"  # FFmpeg's warning is its only sign that a header gave no length
WAV_TAGS = re.compile(rb"\0?(?!RIFF)[\w ]{4}...[\0-\3]|.{0,200}\Z", re.DOTALL)  # a chunk, or a few bytes
OGG_LAST_PAGE = re.compile(rb"OggS\0[\4-\7]")
MP4_INDEX_SHARE = 0.1  # the most of a file that usually follows its last packet

Log = list[tuple[int, str, str]]  # FFmpeg's messages, each with its level and its source


class Recording:
    """Opening decodes the whole file, so that a damaged one is refused before any caption.

    An interrupted recording gives the sound that it holds, after a call to `warn`. With no `warn`, it is
    refused.
    """

    def __init__(self, path: Path, warn: Callable[[str], None] | None = None) -> None:
        self.path, self._options = path, OPEN_OPTIONS
        if not path.is_file():
            raise DeviceError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
        if not path.stat().st_size:
            raise DeviceError(f"{path} is empty")
        problems = list(self._check())
        if not self.seconds:
            raise DeviceError(f"{path} holds no sound")
        for problem in problems:
            if not warn:
                raise DeviceError(f"{path} {problem}")
            warn(f"{path} {problem}.")

    def blocks(self) -> Iterator[np.ndarray]:
        """Frames by channels, 50 ms at a time."""
        with self._open() as container:
            yield from self._blocks(container, [])

    def _check(self) -> Iterator[str]:
        """Measures the sound, and yields each reason to think that it is not the whole visit."""
        with _ffmpeg_log() as log, self._open() as container:
            stream, *other_tracks = container.streams.audio
            self.rate: int = stream.rate
            self.channels: int = stream.channels
            if self.rate not in RATES:
                raise DeviceError(f"{self.path} has a rate of {self.rate} Hz; use {RATES[0]} to {RATES[-1]}")
            is_guessed = any(GUESSED_LENGTH in message for *_, message in log)
            promised_s = 0 if is_guessed else (stream.duration or 0) * (stream.time_base or 0)
            kind = container.format.name
            if kind != "ogg":  # opening complains of tags and video, but in Ogg also of lost sound
                log.clear()
            self._measure(self._blocks(container, log))
        # FFmpeg stops silently where a WAV header says to, though the recorder may have written more.
        if kind == "wav" and not is_guessed and not WAV_TAGS.match(self._bytes_from(self._end_byte)):
            self._options = OPEN_OPTIONS | {"ignore_length": "1"}
            self._measure(self.blocks())
            yield f"holds more sound than its header says, so it may be truncated at {self.seconds:.1f} s"
        elif self.seconds < promised_s - TOLERANCE_S:
            yield f"is truncated or damaged: it holds {self.seconds:.1f} s of {float(promised_s):.1f} s"
        elif (self._ends_badly and not promised_s) or self._ends_early(kind, is_guessed):
            yield f"may be truncated, as by an interrupted recorder: it ends at {self.seconds:.1f} s"
        if other_tracks:
            yield f"has {1 + len(other_tracks)} sound tracks, and only the first can be read"

    def _measure(self, blocks: Iterator[np.ndarray]) -> None:
        frames, energies, products = 0, np.zeros(self.channels), np.zeros(self.channels)
        for block in blocks:
            if not (np.abs(block) < LOUDEST).all():
                raise self._damaged(frames, "impossible samples")
            frames += len(block)
            energies += np.einsum("fc,fc->c", block, block)
            products += block[:, 0] @ block
        self.seconds = frames / self.rate
        self.is_mono = bool((np.abs(products) > SAME_SOUND * np.sqrt(energies[0] * energies))[1:].all())

    def _ends_early(self, kind: str, has_no_length: bool) -> bool:
        """The signs, by container, of an early end that FFmpeg does not report."""
        if kind == "ogg":
            return not OGG_LAST_PAGE.match(self._bytes_from(self._last_start))
        if kind.startswith("mov"):  # a damaged fragment hides all that follow it
            return self._end_byte < (1 - MP4_INDEX_SHARE) * self.path.stat().st_size
        return kind == "wav" and has_no_length

    def _bytes_from(self, offset: int) -> bytes:
        with self.path.open("rb") as file:
            return os.pread(file.fileno(), 256, offset)

    @contextmanager
    def _open(self) -> Iterator["InputContainer"]:
        import av

        # FFmpeg gets a descriptor and no name, so that only the content decides the format.
        with _QuietFile(os.open(self.path, os.O_RDONLY)) as file:
            try:
                container = av.open(file, "r", container_options=self._options, metadata_errors="ignore")
            except (av.FFmpegError, OSError):
                raise DeviceError(
                    f"{self.path} is not WAV, FLAC, MP3, M4A or other known audio, or its header is damaged"
                ) from None
            with container:
                if not (container.streams.audio and container.streams.audio[0].codec_context):
                    raise DeviceError(f"{self.path} holds no sound that can be decoded")
                yield container

    def _blocks(self, container: "InputContainer", log: Log) -> Iterator[np.ndarray]:
        import av

        to_floats = av.AudioResampler("flt", frame_size=self.rate // 20)
        for frame in chain(self._decode(container, log), [None]):  # None flushes the last block
            for block in to_floats.resample(frame):
                yield block.to_ndarray().reshape(-1, self.channels)

    def _decode(self, container: "InputContainer", log: Log) -> Iterator["AudioFrame"]:
        """FFmpeg skips what it cannot decode. Sound that follows such a skip means a hole in the middle."""
        import av

        stream = container.streams.audio[0]
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
        frames, due_s, self._last_start, self._end_byte, self._ends_badly = 0, inf, 0, 0, False
        try:
            for packet in container.demux():
                if packet.pos is not None:
                    self._last_start, self._end_byte = packet.pos, packet.pos + packet.size
                if packet.stream is not stream:
                    continue
                try:
                    decoded = stream.decode(packet)
                except av.FFmpegError:
                    decoded, self._ends_badly = [], True
                for frame in decoded:
                    is_late = (frame.time or 0) > due_s + TOLERANCE_S
                    if self._ends_badly or is_late:
                        raise self._damaged(frames, "some sound is missing")
                    if (frame.rate, frame.layout.nb_channels) != (self.rate, self.channels):
                        raise self._damaged(frames, "its rate or its channels change")
                    frames += frame.samples
                    due_s = inf if frame.time is None else frame.time + frame.samples / self.rate
                    frame.pts = None  # so that the resampler counts samples, and ignores timestamps
                    yield frame
                self._ends_badly |= packet.is_corrupt or any(level <= av.logging.ERROR for level, *_ in log)
                log.clear()
        except (av.FFmpegError, OSError):
            raise self._damaged(frames, "the rest cannot be read") from None

    def _damaged(self, frame: int, how: str) -> DeviceError:
        return DeviceError(f"{self.path} is damaged near {frame // self.rate} s: {how}")


class _QuietFile(io.FileIO):
    def seek(self, offset: int, whence: int = 0) -> int:
        """A damaged header can ask for an impossible offset. If that raised, PyAV would print a traceback."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


@contextmanager
def _ffmpeg_log() -> Iterator[Log]:
    """Collects FFmpeg's warnings and errors, which PyAV otherwise discards."""
    import av.logging

    av.logging.set_skip_repeated(False)
    av.logging.set_level(av.logging.WARNING)
    try:
        with av.logging.Capture() as log:
            yield log
    finally:
        av.logging.set_level(None)
