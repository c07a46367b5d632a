import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from hw.errors import DeviceError
from hw.video.band import Look, Painter
from hw.video.video_file import burn_into_video, check_video
from hw.views import CaptionFrame, Row

GREY = "-f lavfi -i color=gray:s=320x240:r=25:d=2"
FIRST, SECOND = (
    CaptionFrame((Row(0, "Take 25 mg"),)),
    CaptionFrame((Row(0, "Take 25 mg of metoprolol"),), ("Take 25 mg",)),
)
PAGES = [(0.5, FIRST), (1.0, CaptionFrame((Row(0, "Take 25 mg of"),))), (1.0, SECOND), (1.5, CaptionFrame())]
SHOWN = {0.4: CaptionFrame(), 0.6: FIRST, 0.9: FIRST, 1.1: SECOND, 1.4: SECOND, 1.6: CaptionFrame()}
OUTPUT, SOUND = Path("-out:1.mp4"), Path("visit.wav")


@pytest.fixture(autouse=True)
def recording(tmp_path, monkeypatch):
    """A tone of 300 Hz on the left, and one of 500 Hz on the right."""
    monkeypatch.chdir(tmp_path)
    soundfile.write(SOUND, 0.4 * np.sin(2 * np.pi * np.arange(32000)[:, None] / 16000 * [300, 500]), 16000)


def ffmpeg(options):
    return subprocess.check_output(["ffmpeg", "-v", "error", *options.split()], stdin=subprocess.DEVNULL)


def burned(options, pages=PAGES, name="in.mp4"):
    ffmpeg(f"{options} file:{name}")
    burn_into_video(Path(name), iter(pages), Look(), OUTPUT, SOUND)
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", f"file:{OUTPUT}"]
    return {each["codec_type"]: each for each in json.loads(subprocess.check_output(probe))["streams"]}


def assert_shows(shown, size=(320, 240)):
    for seconds, page in shown.items():
        frame = ffmpeg(f"-ss {seconds} -i file:{OUTPUT} -frames 1 -pix_fmt gray -f rawvideo -")
        wanted = Painter(Look(), size).paint(page, Image.new("RGB", size, "gray")).convert("L")
        assert abs(np.frombuffer(frame, np.uint8) - np.asarray(wanted, int).ravel()).max() < 100, seconds


def tones():
    sound = np.frombuffer(ffmpeg(f"-i file:{OUTPUT} -ac 1 -ar 8000 -f f32le -"), np.float32)[:8000]
    spectrum = abs(np.fft.rfft(sound))
    return np.flatnonzero(spectrum > spectrum.max() / 2).tolist()


def test_pages_appear_on_time_and_the_video_keeps_its_sound():
    video = burned(f"{GREY} -f lavfi -i sine=700:d=2", name="-pipe:0,%d.mp4")["video"]
    assert (video["codec_name"], video["pix_fmt"], video["r_frame_rate"]) == ("h264", "yuv420p", "25/1")
    assert float(video["duration"]) == pytest.approx(2, abs=0.1)
    assert_shows(SHOWN)
    assert tones() == [700]


def test_a_silent_video_gets_both_channels_of_the_recording():
    assert burned(GREY)["audio"]["channels"] == 1
    assert tones() == [300, 500]


def test_no_caption_is_lost_when_the_video_ends_first():
    burned(GREY, [(1.0, FIRST), (4.0, CaptionFrame()), (5.0, SECOND)])
    assert_shows({3.9: FIRST, 4.5: CaptionFrame(), 5.1: SECOND, 7.5: SECOND})


def test_no_pages_at_all_leave_the_video_as_it_was():
    assert float(burned(GREY, [])["video"]["duration"]) == pytest.approx(2, abs=0.1)
    assert_shows({0: CaptionFrame(), 1.9: CaptionFrame()})


def test_captions_do_not_wait_for_the_next_frame_of_a_variable_rate():
    burned(f"{GREY} -vf select=lt(n\\,3)+gt(n\\,46) -vsync vfr")
    assert_shows(SHOWN)


@pytest.mark.parametrize(
    ("options", "size"),
    [("-vf scale=321:243,setsar=1 -pix_fmt yuv444p10le", (320, 242)), ("-vf setsar=3/2", (480, 240))],
)
def test_odd_sizes_and_oblong_pixels(options, size):
    video = burned(f"{GREY} {options}")["video"]
    assert (video["width"], video["height"], video["pix_fmt"]) == (*size, "yuv420p")
    assert_shows({1.1: SECOND}, size)


def test_a_phone_video_is_turned_upright():
    ffmpeg(f"{GREY} flat.mp4")
    video = burned("-i flat.mp4 -c copy -metadata:s:v rotate=90")["video"]
    assert (video["width"], video["height"]) == (240, 320)
    assert_shows({1.1: SECOND}, (240, 320))


def test_an_unusable_video_is_refused(monkeypatch):
    ffmpeg(f"{GREY} whole.mp4")
    ffmpeg(f"{GREY} -s 32x32 tiny.mp4")
    ffmpeg(f"{GREY} -frames 1 cover.png")
    ffmpeg(f"-i {SOUND} -i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic song.m4a")
    Path("cut.mp4").write_bytes(Path("whole.mp4").read_bytes()[:900])
    reasons = {"absent.mp4": "no such file", "cut.mp4": "damaged", "tiny.mp4": "too small"}
    for name, reason in (reasons | dict.fromkeys([SOUND, "song.m4a"], "no picture")).items():
        with pytest.raises(DeviceError, match=reason):
            check_video(Path(name))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DeviceError, match="package ffmpeg"):
        check_video(Path("whole.mp4"))


def test_a_failure_of_ffmpeg_is_one_line():
    ffmpeg(f"{GREY} in.mp4")
    pages = ((n / 10, SECOND) for n in range(10**6))
    with pytest.raises(DeviceError, match=r"^ffmpeg could not .*No such file or directory$"):
        burn_into_video(Path("in.mp4"), pages, Look(), Path("absent/out.mp4"), SOUND)
