"""Captions on a plain backdrop, on the box's own HDMI output, for a keyer or a second video input."""

import fcntl
import os
import struct
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from hw.device import DeviceSettings, Report, Wait
from hw.errors import DeviceError
from hw.video.band import Colour, Look, Painter, Size, rgb
from hw.views import CaptionFrame, View

# From linux/fb.h and linux/kd.h. Each struct ends at the last field that is used.
FBIOGET_VSCREENINFO, VARIABLE_INFO = 0x4600, struct.Struct("20I")
FBIOGET_FSCREENINFO, FIXED_INFO = 0x4602, struct.Struct("16sL4I3HI")
INFO_BYTES = 160  # enough for either struct
TRUE_COLOUR_VISUALS = (2, 4)
KDSETMODE, KD_TEXT, KD_GRAPHICS = 0x4B3A, 0, 1


class BitField(NamedTuple):
    offset: int
    length: int


ABSENT = BitField(0, 0)


@dataclass(frozen=True)
class Geometry:
    size: Size  # the visible width and height
    stride: int  # bytes from one line to the next
    pixel_bytes: int
    colours: tuple[BitField, ...]  # red, green and blue
    alpha: BitField = ABSENT
    start: int = 0  # the first visible byte

    @classmethod
    def of(cls, descriptor: int) -> Self:
        variable = fcntl.ioctl(descriptor, FBIOGET_VSCREENINFO, bytes(INFO_BYTES))
        fixed = fcntl.ioctl(descriptor, FBIOGET_FSCREENINFO, bytes(INFO_BYTES))
        width, height, _, _, left, top, bits, is_grey, *fields = VARIABLE_INFO.unpack_from(variable)
        *_, visual, _, _, _, stride = FIXED_INFO.unpack_from(fixed)
        if bits not in (16, 24, 32) or is_grey or visual not in TRUE_COLOUR_VISUALS:
            raise DeviceError(f"the screen is in a {bits}-bit mode; set true colour of 16, 24 or 32 bits")
        *colours, alpha = map(BitField, fields[::3], fields[1::3])
        return cls((width, height), stride, bits // 8, tuple(colours), alpha, top * stride + left * bits // 8)

    def packed(self, pixels: np.ndarray) -> np.ndarray:
        """Packs red, green and blue bytes on the last axis into one opaque word for each pixel."""
        words = np.full(pixels.shape[:-1], ((1 << self.alpha.length) - 1) << self.alpha.offset, "<u4")
        for channel, (offset, length) in enumerate(self.colours):
            levels = pixels[..., channel].astype("<u4")
            words |= (levels if length == 8 else (levels * ((1 << length) - 1) + 127) // 255) << offset
        return words


class FramebufferSettings(Look, DeviceSettings):
    """Captions alone, on the Linux framebuffer."""

    device: Path = Path("/dev/fb0")
    """The Linux framebuffer of the HDMI output."""
    console: Path = Path("/dev/tty1")
    """The text console on that screen. Where permitted, its text and cursor are kept out of the picture."""
    backdrop: Colour = "black"
    """The colour around the captions. For a chroma keyer use "#00ff00", so that the band stays opaque."""

    @property
    def path(self) -> str:
        return str(self.device)

    def open(self, report: Report) -> "Framebuffer":
        with ExitStack() as held:
            screen = os.open(self.device, os.O_RDWR)
            held.callback(os.close, screen)
            with suppress(OSError):  # captions with a cursor beside them are better than none
                console = os.open(self.console, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
                held.callback(os.close, console)
                fcntl.ioctl(console, KDSETMODE, KD_GRAPHICS)
                held.callback(fcntl.ioctl, console, KDSETMODE, KD_TEXT)
            return Framebuffer(self, screen, lambda: Geometry.of(screen), held.pop_all().close)


class Framebuffer:
    """Writes to the descriptor `screen`. A mapping would be slower: DRM drivers flush one on a timer."""

    def __init__(
        self,
        settings: FramebufferSettings,
        screen: int,
        geometry: Callable[[], Geometry],
        release: Callable[[], None] = lambda: None,
    ) -> None:
        self._settings, self._screen, self._geometry, self._release = settings, screen, geometry, release
        self._shown: tuple[Geometry, CaptionFrame] | None = None
        self._pixels = np.empty((0, 0), "<u4")  # a copy of the screen, which is slow to read

    def update(self, view: View) -> Wait:
        geometry = self._geometry()  # another monitor may have brought another mode
        if self._shown != (geometry, view.frame):
            pixels = self._drawn(geometry, view.frame)
            is_same_mode = self._shown and self._shown[0] == geometry
            self._write(
                geometry, pixels, pixels != self._pixels if is_same_mode else np.ones_like(pixels, bool)
            )
            self._shown, self._pixels = (geometry, view.frame), pixels
        return Wait()

    def close(self) -> None:
        self._shown = None  # a write that failed may have left anything
        with suppress(OSError, DeviceError):
            self.update(View())
        with suppress(OSError):
            self._release()

    def _drawn(self, geometry: Geometry, page: CaptionFrame) -> np.ndarray:
        pixels = np.full(geometry.size[::-1], geometry.packed(np.array(rgb(self._settings.backdrop))))
        for image, left, top in Painter(self._settings, geometry.size).patches(page):
            pixels[top : top + image.height, left : left + image.width] = geometry.packed(np.asarray(image))
        return pixels

    def _write(self, geometry: Geometry, pixels: np.ndarray, changed: np.ndarray) -> None:
        """Each run of changed lines is one write, since each write waits its turn for the interpreter."""
        for top, bottom in np.flatnonzero(np.diff(changed.any(axis=1), prepend=0, append=0)).reshape(-1, 2):
            words = pixels[top:bottom].view(np.uint8).reshape(bottom - top, -1, 4)
            visible = words[..., : geometry.pixel_bytes].reshape(bottom - top, -1)
            lines = np.zeros((bottom - top, geometry.stride), np.uint8)
            lines[:, : visible.shape[1]] = visible
            data = lines.ravel()[: lines.size - geometry.stride + visible.shape[1]]
            if os.pwrite(self._screen, data.data, geometry.start + top * geometry.stride) < len(data):
                raise DeviceError(f"{self._settings.device} is smaller than its mode says")
