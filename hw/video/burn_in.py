"""The camera's picture with captions over it. Without a camera, the captions go on over a plain picture."""

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pydantic import Field

from hw.device import DeviceSettings, Report, Wait
from hw.errors import DeviceError
from hw.video.band import Look, Painter
from hw.views import CaptionFrame, View

if TYPE_CHECKING:
    from hw.video.video_path import VideoPath

CHECK_S = 0.2
FROZEN_S = 0.7  # a stopped camera freezes the captions too, until it is replaced after this long
RETRY_S = 1.0  # the wait before a failed camera is started again
HUNG_S = 5.0  # the longest wait for a frame; some cameras and outputs take seconds to start
BLANK_S = 0.3  # the longest that closing waits for a blank frame to go out
NO_PICTURE, WRONG_MODE = "No picture from camera", "Camera lacks this size or frame rate"


class BurnInSettings(Look, DeviceSettings):
    """The camera's picture, with captions burned in."""

    camera: str = Field("/dev/video0", min_length=1)
    """A V4L2 camera, best by its name in /dev/v4l/by-id; or a GStreamer description of a live source."""
    output: str = Field("hdmi", min_length=1)
    """Either "hdmi", a V4L2 output such as /dev/video10, or a GStreamer description that takes BGRx."""
    width: int = Field(1280, ge=320, le=3840, multiple_of=2)
    """The picture's width in pixels. Camera and output must both offer this size."""
    height: int = Field(720, ge=240, le=2160, multiple_of=2)
    """The picture's height in pixels."""
    frame_rate: int = Field(30, ge=10, le=60)
    """Frames a second, which the camera must offer as raw video or MJPEG. Lip reading needs 25 or more."""

    @property
    def path(self) -> str:
        return self.camera

    @property
    def source(self) -> str:
        if not self.camera.startswith("/"):
            return self.camera
        rates = f"[{self.frame_rate * 99}/100,{self.frame_rate * 101}/100]"  # 30 may be 29.97
        mode = f"width={self.width},height={self.height},framerate={rates}"
        return f'v4l2src device="{self.camera}" ! capsfilter caps="video/x-raw,{mode};image/jpeg,{mode}"'

    @property
    def sink(self) -> str:
        if self.output.startswith("/"):
            return f'v4l2sink device="{self.output}" sync=false'
        return "kmssink force-modesetting=true sync=false" if self.output.lower() == "hdmi" else self.output

    def open(self, report: Report) -> "BurnIn":
        from hw.video.video_path import VideoPath  # only a box that burns in needs GStreamer

        # Every screen takes BGRx, and every program that reads a camera takes YUY2.
        pixels = "format=YUY2,colorimetry=bt601" if self.output.startswith("/") else "format=BGRx"
        size = self.width, self.height
        return BurnIn(Painter(self, size), VideoPath(self.source, self.sink, size, self.frame_rate, pixels))


@dataclass
class StallTimer:
    """Tells how long a count of frames has stood still."""

    frames: int = 0
    moved_at: float = field(default_factory=time.monotonic)

    def still_s(self, frames: int) -> float:
        if frames != self.frames:
            self.frames, self.moved_at = frames, time.monotonic()
        return time.monotonic() - self.moved_at


class BurnIn:
    def __init__(self, painter: Painter, video: "VideoPath") -> None:
        self._painter, self._video = painter, video
        self._page = CaptionFrame()
        self._output, self._camera = StallTimer(), StallTimer()
        self._trouble = ""
        self._start_camera()

    def update(self, view: View) -> Wait:
        self._show(view.frame)
        self._check_camera()
        if self._output.still_s(self._video.frames("sent")) > HUNG_S:
            raise DeviceError(f"the video output has taken no picture for {HUNG_S:.0f} s")
        return Wait(CHECK_S, trouble=self._trouble)

    def close(self) -> None:
        """An output may hold its last frame, so that must show neither the room nor words."""
        self._show(CaptionFrame())
        self._video.show_camera(False)
        flushed, deadline = self._video.frames("sent") + 4, time.monotonic() + BLANK_S
        while self._video.frames("sent") < flushed and time.monotonic() < deadline:
            time.sleep(0.01)
        self._video.stop()

    def _show(self, page: CaptionFrame) -> None:
        if page.rows != self._page.rows:
            self._video.overlay("band", self._painter.band(page.rows))
        if page.pinned != self._page.pinned:
            self._video.overlay("pinned", self._painter.pinned(page.pinned))
        if page.says_saving != self._page.says_saving:
            self._video.overlay("badge", self._painter.badge() if page.says_saving else None)
        self._page = page

    def _start_camera(self) -> None:
        self._video.restart_camera()
        self._has_failed, self._retry_at = False, time.monotonic() + HUNG_S

    def _check_camera(self) -> None:
        now = time.monotonic()
        if error := self._video.camera_error():
            self._has_failed, self._retry_at = True, min(self._retry_at, now + RETRY_S)
            self._trouble = WRONG_MODE if "not-negotiated" in error else NO_PICTURE
        frames = self._video.frames("taken")
        is_live = frames > 0 and self._camera.still_s(frames) < FROZEN_S and not self._has_failed
        self._video.show_camera(is_live)
        if is_live:
            self._trouble, self._retry_at = "", now + HUNG_S
        elif frames or now > self._retry_at:  # a camera that is starting for the first time is no fault
            self._trouble = self._trouble or NO_PICTURE
        if now > self._retry_at:
            self._start_camera()
