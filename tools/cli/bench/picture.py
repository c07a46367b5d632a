"""Stand-ins for a screen and a camera, which time the patient's picture. Real ones add their own delay."""

import io
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from fcntl import F_SETPIPE_SZ, fcntl
from functools import partial
from itertools import count
from typing import Literal

import numpy as np
from PIL import Image

from hw.device import Device
from hw.video.band import Size
from hw.video.burn_in import BurnInSettings
from hw.video.framebuffer import BitField, Framebuffer, FramebufferSettings, Geometry
from hw.views import CaptionFrame, Row, View

HD, FULL_HD, RATE = (1280, 720), (1920, 1080), 30
THUMBNAIL = (160, 90)  # output frames are shrunk to this size, which still shows a new word
MARK_BITS = 5  # a frame's number is in squares along its top edge, above the pinned box
PATIENCE_S = 10.0
Coding = Literal["raw", "mjpeg"]


@dataclass(frozen=True)
class Watched:
    """A device, and `next_change()`, which waits for its pixels to change and gives the monotonic time."""

    device: Device
    next_change: Callable[[], float]


def full_page(words: int) -> View:
    rows = ["We will start the new tablets today.", "Take them with food, twice a day, and"]
    rows.append(" ".join(["call", "us", "if", "you", "feel", "dizzy"][: 1 + words % 6]))
    return View(CaptionFrame(tuple(map(Row, count(), rows)), ("Take 25 mg of metoprolol", "twice a day.")))


def spread_ms(seconds: list[float]) -> dict[str, float]:
    spread = 1000 * np.percentile(seconds, [50, 95, 100])
    return dict(zip(("median_ms", "p95_ms", "worst_ms"), spread.tolist(), strict=True))


@contextmanager
def watched_framebuffer(size: Size = HD) -> Iterator[Watched]:
    """A framebuffer in memory, which notes the time of each write."""
    changes: queue.SimpleQueue[float] = queue.SimpleQueue()

    class Timed(Framebuffer):
        def _write(self, geometry: Geometry, pixels: np.ndarray, changed: np.ndarray) -> None:
            super()._write(geometry, pixels, changed)
            changes.put(time.monotonic())

    screen = os.memfd_create("screen")
    geometry = Geometry(size, 4 * size[0], 4, (BitField(16, 8), BitField(8, 8), BitField(0, 8)))
    with closing(Timed(FramebufferSettings(), screen, lambda: geometry, partial(os.close, screen))) as device:
        device.update(View())
        changes.get()
        yield Watched(device, partial(changes.get, timeout=PATIENCE_S))


class Monitor(threading.Thread):
    """Reads burn-in's output, and queues each frame's time and grey thumbnail."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._reading, self._writing = os.pipe()
        self.sink = (
            "videoscale method=nearest-neighbour add-borders=false ! video/x-raw,width={},height={}".format(
                *THUMBNAIL
            )
        )
        self.sink += f" ! fdsink fd={self._writing} sync=false"
        self.frames: queue.SimpleQueue[tuple[float, np.ndarray]] = queue.SimpleQueue()
        self.start()

    def run(self) -> None:
        width, height = THUMBNAIL
        with os.fdopen(self._reading, "rb") as pipe:
            while len(frame := pipe.read(4 * width * height)) == 4 * width * height:
                self.frames.put(
                    (time.monotonic(), np.frombuffer(frame, np.uint8)[1::4].reshape(height, width))
                )

    def close(self) -> None:
        os.close(self._writing)
        self.join()


class Camera(threading.Thread):
    """Sends a loop of numbered frames down a pipe, in a webcam's formats and at its pace."""

    def __init__(self, coding: Coding, size: Size = HD) -> None:
        super().__init__(daemon=True)
        self._reading, self._writing = os.pipe()
        fcntl(self._writing, F_SETPIPE_SZ, 2**20)
        raw = (
            f"rawvideoparse format=yuy2 colorimetry=bt601 width={size[0]} height={size[1]} framerate={RATE}/1"
        )
        self.source = f"fdsrc fd={self._reading} "
        self.source += (
            f"blocksize={2**20} ! {raw if coding == 'raw' else 'image/jpeg,framerate=30/1 ! jpegparse'}"
        )
        self._frames = [self._frame(number, coding, size) for number in range(2**MARK_BITS)]
        self.taken_at: dict[int, float] = {}
        self._is_closed = False
        self.start()

    @staticmethod
    def _frame(number: int, coding: Coding, size: Size) -> bytes:
        """A numbered frame. It is grainy, so that its JPEG is as large as a webcam's."""
        width, height = size
        pixels = np.random.default_rng(0).integers(118, 138, (height, width, 3), np.uint8)
        for bit in range(MARK_BITS):
            pixels[: height // 15, bit * width // 16 : (bit + 1) * width // 16, 0] = 16 + 219 * (
                number >> bit & 1
            )
        if coding == "raw":
            return pixels[..., :2].tobytes()
        jpeg = io.BytesIO()
        Image.frombytes("YCbCr", size, pixels.tobytes()).save(jpeg, "jpeg", quality=80, subsampling="4:2:2")
        return jpeg.getvalue()

    @staticmethod
    def number_of(thumbnail: np.ndarray) -> int:
        marks = thumbnail[2, THUMBNAIL[0] // 32 :: THUMBNAIL[0] // 16][:MARK_BITS]
        return sum(1 << bit for bit, mark in enumerate(marks) if mark > 128)

    def run(self) -> None:
        with suppress(BrokenPipeError), os.fdopen(self._writing, "wb") as pipe:
            for frame in count():
                time.sleep(-time.monotonic() % (1 / RATE))
                if self._is_closed:
                    return
                self.taken_at[number := frame % len(self._frames)] = time.monotonic()
                pipe.write(self._frames[number])
                pipe.flush()

    def close(self) -> None:
        self._is_closed = True
        os.close(self._reading)
        self.join()


@contextmanager
def running_burn_in(coding: Coding, size: Size) -> Iterator[tuple[Device, Camera, Monitor]]:
    with ExitStack() as stack:
        camera = stack.enter_context(closing(Camera(coding, size)))
        monitor = stack.enter_context(closing(Monitor()))
        settings = BurnInSettings(camera=camera.source, output=monitor.sink, width=size[0], height=size[1])
        device = stack.enter_context(closing(settings.open(lambda control: None)))
        for _ in range(10):  # waits for the camera to start and its backlog to drain
            time.sleep(device.update(View()).seconds)
        while not monitor.frames.empty():
            monitor.frames.get()
        yield device, camera, monitor


@contextmanager
def watched_burn_in(size: Size = HD, coding: Coding = "mjpeg") -> Iterator[Watched]:
    """A burn-in pipeline, which notes when each frame with new captions leaves it."""
    with running_burn_in(coding, size) as (device, _, monitor):
        below_marks = slice(THUMBNAIL[1] // 10, None)
        shown = monitor.frames.get(timeout=PATIENCE_S)[1][below_marks]

        def next_change() -> float:
            nonlocal shown
            deadline = time.monotonic() + PATIENCE_S
            while time.monotonic() < deadline:
                sent_at, thumbnail = monitor.frames.get(timeout=PATIENCE_S)
                before, shown = shown, thumbnail[below_marks]
                if not np.array_equal(before, shown):
                    return sent_at
            raise TimeoutError("the captions did not change")

        yield Watched(device, next_change)


def video_figures(coding: Coding, seconds: float = 10.0, size: Size = HD) -> dict[str, float]:
    """Each frame's delay through burn-in, and the processor load, at three words a second.

    `cores` leaves out the stand-in camera and monitor, but not the pipes to them.
    """
    with running_burn_in(coding, size) as (device, camera, monitor):
        clocks = [time.pthread_getcpuclockid(thread.ident or 0) for thread in (camera, monitor)]

        def busy_s() -> float:
            return time.process_time() - sum(map(time.clock_gettime, clocks))

        delays: list[float] = []
        start, busy_before = time.monotonic(), busy_s()
        while (elapsed := time.monotonic() - start) < seconds:
            sent_at, thumbnail = monitor.frames.get(timeout=PATIENCE_S)
            delays.append(sent_at - camera.taken_at[camera.number_of(thumbnail)])
            if len(delays) % 10 == 1:
                device.update(full_page(len(delays) // 10))
        cost = {"cores": (busy_s() - busy_before) / elapsed, "fps": len(delays) / elapsed}
        return spread_ms(delays) | cost
