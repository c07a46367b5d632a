"""Captions burned into a video file, by ffmpeg."""

import io
import json
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from hw.errors import DeviceError
from hw.video.band import Look, Painter, Size
from hw.views import CaptionFrame

LAST_PAGE_S = 3.0  # time to read the last page, if it still shows words
SMALLEST = 64  # pixels a side
USUAL_RATE = Fraction(30)


class Video(NamedTuple):
    size: Size  # the displayed size: upright, in square pixels, and even, as H.264 needs
    rate: Fraction
    has_sound: bool


def as_file(path: Path) -> str:
    """The path in a form that ffmpeg cannot take for an option or a protocol."""
    return f"file:{path.absolute()}"


def output_of(program: str, path: Path, options: str) -> bytes:
    command = [program, "-v", "quiet", "-i", as_file(path), *options.split()]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout
    except FileNotFoundError:
        raise DeviceError(f"video needs {program}; install the package ffmpeg") from None


def check_video(path: Path) -> Video:
    """Decodes the first frame, and raises a DeviceError if it cannot."""
    if not path.is_file():
        raise DeviceError(f"cannot read the video {path}: no such file")
    frame = output_of("ffmpeg", path, "-map 0:V:0 -frames 1 -vf scale=iw*sar:ih -c pgm -f image2pipe -")
    if not frame:
        raise DeviceError(f"cannot read the video {path}: it is damaged, or has no picture")
    width, height = Image.open(io.BytesIO(frame)).size
    if min(width, height) < SMALLEST:
        raise DeviceError(f"the video {path} is {width}x{height}, which is too small for captions")
    streams = json.loads(output_of("ffprobe", path, "-show_streams -of json"))["streams"]
    frames, seconds = next(s["r_frame_rate"] for s in streams if s["codec_type"] == "video").split("/")
    rate = Fraction(int(frames), int(seconds) or 1)
    return Video(
        (width // 2 * 2, height // 2 * 2),
        rate if 20 <= rate <= 60 else USUAL_RATE,  # captions must not wait for a slow video's next frame
        any(stream["codec_type"] == "audio" for stream in streams),
    )


def timed_pictures(pages: Iterable[tuple[float, CaptionFrame]], painter: Painter) -> Iterator[bytes]:
    """Transparent PNGs in IVF, the simplest container that gives each picture a time."""

    def picture(milliseconds: int, page: CaptionFrame) -> bytes:
        png = io.BytesIO()
        painter.paint(page, Image.new("RGBA", painter.size)).save(png, "png", compress_level=1)
        return struct.pack("<IQ", png.tell(), milliseconds) + png.getvalue()

    yield struct.pack("<4sHH4sHHIIQ", b"DKIF", 0, 32, b"MPNG", *painter.size, 1000, 1, 0)
    since, shown = 0, CaptionFrame()
    for seconds, page in pages:
        if (now := round(seconds * 1000)) > since:
            yield picture(since, shown)
            since = now
        shown = page
    yield picture(since, shown)
    yield picture(since + (1 if shown == CaptionFrame() else round(LAST_PAGE_S * 1000)), shown)


def burn_into_video(
    video: Path, pages: Iterable[tuple[float, CaptionFrame]], look: Look, output: Path, sound: Path
) -> None:
    """Each page comes with the time when it appears. `sound` is used only if the video has none."""
    (width, height), rate, has_sound = check_video(video)
    # The overlay lasts as long as its longer input, and holds the last frame of the other.
    graph = f"[0:V:0]fps={rate}:start_time=0,scale={width}:{height},setsar=1[v];[v][1]overlay,fps={rate}"
    command = ["ffmpeg", "-v", "error", "-y", "-i", as_file(video), "-f", "ivf", "-i", "pipe:"]
    command += ["-map", "0:a:0"] if has_sound else ["-i", as_file(sound), "-map", "2:a:0", "-ac", "1"]
    command += ["-filter_complex", graph, "-map_metadata", "-1", "-c:a", "aac", "-c:v", "libx264"]
    command += ["-preset", "veryfast", "-crf", "20", "-movflags", "+faststart", "-f", "mp4", as_file(output)]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as complaints,  # a pipe would fill, and stall it
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=complaints) as ffmpeg,
    ):
        assert ffmpeg.stdin
        try:
            with suppress(BrokenPipeError), ffmpeg.stdin:
                ffmpeg.stdin.writelines(timed_pictures(pages, Painter(look, (width, height))))
            if ffmpeg.wait():
                complaints.seek(0)
                reason = complaints.readline().strip() or "it was stopped"
                raise DeviceError(f"ffmpeg could not caption {video}: {reason}")
        finally:
            ffmpeg.kill()
