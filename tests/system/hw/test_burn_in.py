import ctypes
import time
from contextlib import ExitStack, closing

import numpy as np
import pytest
from PIL import Image

from hw.errors import DeviceError
from hw.video import burn_in
from hw.video.band import Painter
from hw.video.burn_in import BurnInSettings
from hw.views import CaptionFrame, Row, View
from tools.cli.bench import picture
from tools.cli.bench.room import word_to_picture

SIZE = (320, 240)
FRAME_BYTES = 4 * SIZE[0] * SIZE[1]
RED, PLAIN = (255, 0, 0), (64, 64, 64)
RED_CAMERA = "videotestsrc is-live=true pattern=red ! video/x-raw,format=BGRx,framerate=30/1"
DOSE = View(CaptionFrame((Row(0, "Take 25 mg <b>&</b>"),), ("Take 25 mg",)))
WORDS = View(CaptionFrame((Row(1, "Any questions?"),)))


class Box:
    """Burn-in, with its output in a file."""

    def __init__(self, camera, path):
        self.path, output = path, f"filesink location={path} buffer-mode=unbuffered"
        self.settings = BurnInSettings(
            camera=camera, output=output, width=SIZE[0], height=SIZE[1], text_colour="yellow"
        )
        self.device = self.settings.open(print)

    @property
    def frames(self):
        return self.path.stat().st_size // FRAME_BYTES

    def shows(self, view, behind, within=0):
        if not (frames := self.frames):
            return False
        last = np.fromfile(self.path, np.uint8, FRAME_BYTES, offset=(frames - 1) * FRAME_BYTES)
        wanted = Painter(self.settings, SIZE).paint(view.frame, Image.new("RGB", SIZE, behind))
        return abs(last.reshape(*SIZE[::-1], 4)[..., 2::-1] - np.asarray(wanted, int)).max() <= within

    def reaches(self, view, behind, trouble="", within=3):
        deadline = time.monotonic() + 20
        while self.device.update(view).trouble != trouble or not self.shows(view, behind, within):
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def box_with(tmp_path):
    with ExitStack() as stack:

        def start(camera):
            box = Box(camera, tmp_path / "output.raw")
            stack.callback(box.device.close)
            return box

        yield start
    (tmp_path / "output.raw").unlink(missing_ok=True)


def test_the_badge_of_a_transcript_comes_and_goes(box_with):
    box, saving = box_with(RED_CAMERA), View(CaptionFrame(says_saving=True))
    box.reaches(saving, RED)
    assert not box.shows(View(), RED, within=3)
    box.reaches(View(), RED)


@pytest.mark.parametrize(
    "coding",
    ["", " ! videoconvert ! video/x-raw,format=YUY2", " ! videoconvert ! video/x-raw,format=I420 ! jpegenc"],
)
def test_captions_come_and_go_over_the_camera(box_with, coding):
    box = box_with(RED_CAMERA + coding)
    for view in (View(), DOSE, WORDS, View(), DOSE):
        box.reaches(view, RED, within=25 if coding else 0)


def test_a_v4l2_output_gets_yuy2(tmp_path, monkeypatch):
    path = tmp_path / "output.raw"
    monkeypatch.setattr(BurnInSettings, "sink", f"filesink location={path} buffer-mode=unbuffered")
    settings = BurnInSettings(camera=RED_CAMERA, output="/dev/video10", width=SIZE[0], height=SIZE[1])
    wanted = Painter(settings, SIZE).paint(DOSE.frame, Image.new("RGB", SIZE, RED)).convert("L")
    luma = 16 + np.asarray(wanted).ravel() * (219 / 255)
    with closing(settings.open(print)) as device:
        for _ in range(100):
            time.sleep(device.update(DOSE).seconds)
            frames = np.fromfile(path, np.uint8)[::2]
            if len(frames) and abs(frames[-len(luma) :] - luma).max() < 3:
                return
    pytest.fail("the captions never came")


def test_the_last_frame_shows_neither_room_nor_words(box_with, monkeypatch):
    box = box_with(RED_CAMERA)
    box.reaches(DOSE, RED)
    with monkeypatch.context() as patient:
        patient.setattr(burn_in, "BLANK_S", 10)
        box.device.close()
    assert box.shows(View(), PLAIN)


def test_video_flows_while_python_is_stalled(box_with):
    box = box_with(RED_CAMERA)
    box.reaches(DOSE, RED)
    before = box.frames
    ctypes.PyDLL(None).sleep(2)  # keeps the interpreter's lock throughout
    assert box.frames > before + 15
    assert box.shows(DOSE, RED)


def test_captions_outlast_a_camera_that_is_absent_then_plugged_in_then_pulled_out(box_with, tmp_path):
    plug, red = tmp_path / "camera.png", tmp_path / "red.png"
    box = box_with(f"multifilesrc location={plug} caps=image/png,framerate=30/1 ! identity sleep-time=33000")
    for _ in range(2):
        box.reaches(DOSE, PLAIN, "No picture from camera")
        box.reaches(WORDS, PLAIN, "No picture from camera")
        Image.new("RGB", SIZE, RED).save(red)
        red.rename(plug)
        box.reaches(DOSE, RED)
        plug.unlink()


def test_a_camera_that_hangs_is_restarted(box_with, monkeypatch):
    monkeypatch.setattr(burn_in, "HUNG_S", 2)
    box = box_with(RED_CAMERA.replace("is-live=true", "is-live=true num-buffers=30"))  # then falls silent
    for _ in range(2):
        box.reaches(DOSE, RED)
        box.reaches(WORDS, PLAIN, "No picture from camera")


def test_an_absent_v4l2_camera_is_trouble(box_with, tmp_path):
    box_with(str(tmp_path / "usb camera!")).reaches(DOSE, PLAIN, "No picture from camera")


def test_a_camera_without_the_mode_says_so(box_with, tmp_path):
    Image.new("RGB", SIZE).save(tmp_path / "camera.png")
    box = box_with(f"filesrc location={tmp_path}/camera.png ! pngdec ! video/x-raw,width=1280")
    box.reaches(DOSE, PLAIN, "Camera lacks this size or frame rate")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"output": "{}/video10"}, "output failed: Cannot identify device"),
        ({"output": "nosuchsink"}, "nosuchsink"),
        ({"camera": "nosuchsrc"}, "nosuchsrc"),
        ({"output": "identity error-after=5 ! fakesink"}, "output failed"),
        ({"output": "identity sleep-time=3000000 ! fakesink async=false"}, "taken no picture"),
    ],
)
def test_a_broken_output_or_description_is_a_fault(tmp_path, monkeypatch, keys, reason):
    monkeypatch.setattr(burn_in, "HUNG_S", 1.5)
    keys = {"camera": RED_CAMERA, "output": "fakesink"} | {k: v.format(tmp_path) for k, v in keys.items()}

    def run():
        with closing(BurnInSettings(**keys).open(print)) as device:
            for _ in range(50):
                time.sleep(device.update(DOSE).seconds)

    with pytest.raises(DeviceError, match=reason):
        run()


@pytest.mark.parametrize("coding", ["raw", "mjpeg"])
def test_the_benchmark_finds_the_frames_that_it_sent(coding):
    figures = picture.video_figures(coding, seconds=1, size=(640, 360))
    assert 0 < figures["median_ms"] <= figures["worst_ms"]
    assert figures["cores"] > 0


@pytest.mark.parametrize("watch", [picture.watched_framebuffer, picture.watched_burn_in])
def test_the_benchmark_sees_each_word(watch):
    with watch((640, 360)) as watched:
        assert word_to_picture(watched, words=4)["median_ms"] > 0
