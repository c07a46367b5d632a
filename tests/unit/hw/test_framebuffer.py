"""To remake the reference pictures, run these tests with REMAKE_PICTURES=1, and then look at them."""

import fcntl
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from hw.errors import DeviceError
from hw.video.band import Painter
from hw.video.framebuffer import BitField, Framebuffer, FramebufferSettings, Geometry
from hw.views import CaptionFrame, Row, Signal, View

PICTURES = Path(__file__).with_name("pictures")
ROWS = (Row(0, "I will start lorazepam at 0.5 mg,"), Row(1, "1 or 2 a day."), Row(2, "Captions paused", True))
VIEW = View(CaptionFrame(ROWS, ("Do not take more than 3,000 mg.",)))
COLOURED = FramebufferSettings(text_colour="#ffe000", band_colour="#000060", backdrop="#00c040")
FORMATS = {  # by ffmpeg's names: bytes a pixel, then the offset and length of red, green and blue
    "rgb565le": (2, (11, 5), (5, 6), (0, 5)),
    "bgr24": (3, (16, 8), (8, 8), (0, 8)),
    "bgr0": (4, (16, 8), (8, 8), (0, 8)),
    "rgb0": (4, (0, 8), (8, 8), (16, 8)),
}
PADDING = 32  # pixels at the end of each line
KERNEL_ANSWERS = """
#include <linux/fb.h>
#include <linux/kd.h>
#include <stdio.h>
int main(void) {
    struct fb_var_screeninfo v = {.xres = 640, .yres = 480, .xres_virtual = 672, .yres_virtual = 960,
        .xoffset = 8, .yoffset = 480, .bits_per_pixel = BITS,
        .red = {16, 8}, .green = {8, 8}, .blue = {0, 8}, .transp = {24, 8}};
    struct fb_fix_screeninfo f = {.id = "test", .smem_len = 2688 * 960, .visual = VISUAL,
        .xpanstep = 1, .ypanstep = 1, .line_length = 2688};
    printf("%d %d %d %d %d %zu\\n", FBIOGET_VSCREENINFO, FBIOGET_FSCREENINFO, KDSETMODE, KD_GRAPHICS, KD_TEXT,
        sizeof v);
    fwrite(&v, sizeof v, 1, stdout);
    fwrite(&f, sizeof f, 1, stdout);
}
"""


class Screen:
    def __init__(self, memory, size, pixel_format):
        self.memory = memory
        self.set_mode(size, pixel_format)

    def set_mode(self, size, pixel_format):
        self.size, self.pixel_format = size, pixel_format
        pixel_bytes, *fields = FORMATS[pixel_format]
        stride = (size[0] + PADDING) * pixel_bytes
        self.geometry = Geometry(size, stride, pixel_bytes, tuple(BitField(*each) for each in fields))
        self.scribble()

    def scribble(self):
        os.ftruncate(self.memory.fileno(), 0)
        os.pwrite(self.memory.fileno(), b"\x55" * self.geometry.stride * self.size[1], 0)

    def device(self, settings=COLOURED):
        return Framebuffer(settings, self.memory.fileno(), lambda: self.geometry)

    def picture(self):
        width, height = self.size
        command = (
            f"ffmpeg -v error -f rawvideo -pix_fmt {self.pixel_format} -s {width + PADDING}x{height} -i -"
        )
        command += f" -vf crop={width}:{height}:0:0 -pix_fmt rgb24 -f rawvideo -"
        memory = Path(self.memory.name).read_bytes()
        decoded = subprocess.run(command.split(), input=memory, capture_output=True, check=True).stdout
        return Image.frombytes("RGB", self.size, decoded)


@pytest.fixture
def memory(tmp_path):
    with (tmp_path / "fb0").open("w+b") as file:
        yield file


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Answers ioctls with structs that the C compiler made from the kernel's headers."""

    def boot(bits=32, visual="FB_VISUAL_TRUECOLOR"):
        command = ["cc", "-xc", f"-DBITS={bits}", f"-DVISUAL={visual}", "-o", tmp_path / "answers", "-"]
        subprocess.run(command, input=KERNEL_ANSWERS, text=True, check=True)
        numbers, structs = subprocess.check_output(tmp_path / "answers").split(b"\n", 1)
        get_variable, get_fixed, set_mode, graphics, text, split = map(int, numbers.split())
        console_modes = []

        def ioctl(descriptor, request, argument):
            if request == set_mode:
                return console_modes.append({graphics: "graphics", text: "text"}[argument])
            answer = {get_variable: structs[:split], get_fixed: structs[split:]}[request]
            assert len(argument) >= len(answer)
            return answer + argument[len(answer) :]

        monkeypatch.setattr(fcntl, "ioctl", ioctl)
        return console_modes

    return boot


def painted(view, size, settings=COLOURED):
    return Painter(settings, size).paint(view.frame, Image.new("RGB", size, settings.backdrop))


def blurred(picture):
    """Versions of FreeType shade the edge of a letter differently."""
    return np.asarray(picture.convert("RGB").filter(ImageFilter.BoxBlur(2)), int)


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
@pytest.mark.parametrize(("bits", "pixel_format"), [(16, "rgb565le"), (32, "bgr0")])
def test_the_screen_matches_its_reference_picture(memory, size, bits, pixel_format):
    screen, reference = Screen(memory, size, pixel_format), PICTURES / f"band_{size[1]}p_{bits}.png"
    screen.device().update(VIEW)
    picture = screen.picture()
    if os.environ.get("REMAKE_PICTURES"):
        picture.save(reference, optimize=True)
    difference = abs(blurred(picture) - blurred(Image.open(reference)))
    assert difference.max() < 40  # a shift of one pixel gives about 50
    assert np.median(difference) == 0


@pytest.mark.parametrize("pixel_format", ["bgr24", "bgr0", "rgb0"])
def test_every_page_in_turn_is_shown_exactly(memory, pixel_format):
    screen = Screen(memory, (642, 480), pixel_format)
    device = screen.device()
    for view in [View(CaptionFrame(ROWS[:1])), VIEW, View(CaptionFrame(ROWS[1:])), View()]:
        device.update(view)
        assert screen.picture() == painted(view, screen.size)


def test_only_lines_that_changed_are_written(memory):
    screen = Screen(memory, (640, 480), "bgr0")
    device = screen.device()
    device.update(View(CaptionFrame(ROWS[:1])))
    screen.scribble()
    device.update(View(CaptionFrame(ROWS[:1]), signal=Signal.EASY))
    assert screen.picture().getcolors() == [(640 * 480, (0x55,) * 3)]
    device.update(View(CaptionFrame(ROWS[:2])))
    written = np.flatnonzero((np.asarray(screen.picture()) != 0x55).any(axis=(1, 2)))
    assert 0.71 * 480 < written[0] < written[-1] < 0.8 * 480


def test_a_change_of_mode_is_followed_and_closing_blanks(memory):
    screen = Screen(memory, (640, 480), "rgb565le")
    device = screen.device()
    device.update(VIEW)
    screen.set_mode((800, 600), "bgr0")
    device.update(VIEW)
    assert screen.picture() == painted(VIEW, (800, 600))
    device.close()
    assert screen.picture() == painted(View(), (800, 600))


def test_the_kernels_geometry_and_console_are_honoured(kernel, tmp_path):
    console_modes = kernel()
    (tmp_path / "tty").touch()
    (tmp_path / "fb0").write_bytes(bytes(2688 * 960))
    settings = FramebufferSettings(device=tmp_path / "fb0", console=tmp_path / "tty", text_colour="yellow")
    device = settings.open(print)
    device.update(VIEW)
    memory = np.fromfile(tmp_path / "fb0", np.uint8).reshape(960, 672, 4)
    assert (memory[480:, 8:648, 2::-1] == np.asarray(painted(VIEW, (640, 480), settings))).all()
    assert (memory[480:, 8:648, 3] == 255).all()
    assert not memory[:480].any()
    assert console_modes == ["graphics"]
    device.close()
    assert console_modes == ["graphics", "text"]


@pytest.mark.parametrize("mode", [(8, "FB_VISUAL_PSEUDOCOLOR"), (16, "FB_VISUAL_FOURCC")])
def test_a_mode_without_true_colour_is_a_fault(kernel, memory, tmp_path, mode):
    kernel(*mode)
    device = FramebufferSettings(device=memory.name, console=tmp_path / "absent").open(print)
    with pytest.raises(DeviceError, match="true colour"):
        device.update(VIEW)
    device.close()


def test_a_file_that_is_no_framebuffer_is_left_alone(memory, tmp_path):
    device = FramebufferSettings(device=memory.name, console=tmp_path / "absent").open(print)
    with pytest.raises(OSError, match="ioctl"):
        device.update(VIEW)
    device.close()
    assert memory.read() == b""
