import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from daemon.asr.frontend.channel_map import ChannelMap
from daemon.asr.timing import RATE
from hw.audio.recording import Recording
from hw.errors import DeviceError
from tests.support import DEMO, PROJECT

SOUND = DEMO[2 * RATE : 6 * RATE]  # both speak


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [
        ("a.wav", 8000, "ULAW"),
        ("a.wav", 44_100, "PCM_24"),
        ("a.WAV", 96_000, "FLOAT"),
        ("a.flac", 22_050, "PCM_16"),
        ("a.mp3", 48_000, "MPEG_LAYER_III"),
    ],
)
def test_any_format_and_rate_gives_the_same_sound_in_lockstep(name, rate, subtype, tmp_path):
    soundfile.write(tmp_path / name, soxr.resample(SOUND[:, ::-1], RATE, rate), rate, subtype)
    recording = Recording(tmp_path / name)
    sound = np.concatenate(list(ChannelMap(lapel=1, line=0).blocks(recording)))
    assert not recording.is_mono
    assert (np.var(sound - SOUND, axis=0) < 0.2 * np.var(SOUND, axis=0)).all()  # 8 kHz loses the top


def encoded(path, *options):
    """Writes SOUND in the format of the path's suffix."""
    soundfile.write(source := path.with_name("source.wav"), SOUND, RATE)
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, path], check=True)
    return path


def sound_of(recording):
    return np.concatenate(list(recording.blocks()))


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", each) for each in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")]
    + [("a.flac", "PCM_16"), ("a.flac", "PCM_24")],
)
@pytest.mark.parametrize("channels", [1, 2, 6])
def test_lossless_samples_are_exact_and_come_in_blocks_of_50_ms(name, subtype, channels, tmp_path):
    soundfile.write(tmp_path / name, np.random.default_rng(0).uniform(-1, 1, (2000, channels)), RATE, subtype)
    blocks = list(Recording(tmp_path / name).blocks())
    assert [len(block) for block in blocks] == [800, 800, 400]
    assert np.array_equal(
        np.concatenate(blocks), soundfile.read(tmp_path / name, dtype="f4", always_2d=True)[0]
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.m4a", ()),
        ("a.mov", ()),
        ("a.mp4", ("-f", "lavfi", "-i", "testsrc=d=4")),
        ("a.ogg", ()),
        ("a.webm", ("-ar", "48000")),
    ],
)
def test_what_phones_and_calls_record_starts_on_time(name, options, tmp_path):
    blocks = ChannelMap(lapel=0, line=1).blocks(Recording(encoded(tmp_path / name, *options)))
    sound = np.concatenate(list(blocks))[: len(SOUND)]
    assert (np.var(sound - SOUND, axis=0) < 0.2 * np.var(SOUND, axis=0)).all()


def test_an_mp3_with_no_length_tag_is_read_to_its_end(tmp_path):
    path = encoded(tmp_path / "a.mp3", "-q:a", "4", "-write_xing", "0")
    assert Recording(path).seconds == pytest.approx(4.1, abs=0.1)


def test_a_second_sound_track_is_not_passed_over_in_silence(tmp_path):
    with pytest.raises(DeviceError, match="2 sound tracks"):
        Recording(encoded(tmp_path / "a.m4a", "-map", "0", "-map", "0"))


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.m4a", "a.ogg"])
def test_a_hole_in_the_middle_is_refused(name, tmp_path, capfd):
    data = bytearray(encoded(tmp_path / name).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 1500] = bytes(1500)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DeviceError, match="damaged near"):
        Recording(tmp_path / name, print)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ffconcat", "ffconcat version 1.0\nfile other.mp3\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.mp3\n#EXT-X-ENDLIST\n"),
        ("file:other.mp3", "not sound\n"),
    ],
)
def test_no_playlist_or_name_leads_to_another_file(name, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("other.mp3", SOUND, RATE)
    Path(name).write_text(text)
    with pytest.raises(DeviceError, match="not WAV"):
        Recording(Path(name))


def test_importing_it_does_not_load_ffmpeg():
    code = "import sys, hw.audio.recording; print('av' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT) == b"False\n"


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.aiff", "a.rf64", "a.w64", "a.ogg"])
@pytest.mark.parametrize("share", [0.5, 0.95])
def test_a_truncated_file_gives_its_sound_and_one_warning(name, share, tmp_path, capfd):
    path, warnings = tmp_path / name, []
    soundfile.write(path, SOUND, RATE)
    whole = sound_of(Recording(path))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    held = sound_of(Recording(path, warnings.append))[:-1200]  # an MP3's last frame may be half there
    assert len(held) > RATE
    assert np.array_equal(held, whole[: len(held)])
    assert ["truncated" in each for each in warnings] == [True]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.aiff", "a.rf64", "a.w64"])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.95])
def test_a_truncated_file_is_refused_quietly_if_nobody_can_be_warned(name, share, tmp_path, capfd):
    path = tmp_path / name
    soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(DeviceError, match=r"truncated|damaged"):
        Recording(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("size", [0, 4096, 0x7FFF0000, 0xFFFFFFFF])
def test_a_wav_whose_header_was_never_finished_gives_all_its_sound(size, tmp_path):
    path, warnings = tmp_path / "a.wav", []
    soundfile.write(path, SOUND, RATE)
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    path.write_bytes(data)
    assert len(sound_of(Recording(path, warnings.append))) == 4 * RATE
    assert ["may be truncated" in each for each in warnings] == [True]


@pytest.mark.parametrize(
    ("sound", "rate", "reason"),
    [(SOUND[:0], RATE, "no sound"), (SOUND * np.nan, RATE, "impossible samples"), (SOUND, 100, "100 Hz")],
)
def test_sound_that_cannot_be_used_is_refused(sound, rate, reason, tmp_path):
    soundfile.write(tmp_path / "a.wav", sound, rate, "FLOAT")
    with pytest.raises(DeviceError, match=reason):
        Recording(tmp_path / "a.wav")


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_mono_saved_as_stereo_is_still_mono(name, tmp_path):
    soundfile.write(tmp_path / name, SOUND[:, [0, 0]] * [1, 0.9], RATE)
    assert Recording(tmp_path / name).is_mono


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_a_file_with_more_sound_than_its_header_admits_gives_it_all(name, tmp_path):
    path = tmp_path / name
    soundfile.write(path, SOUND, RATE)
    whole = path.read_bytes()
    path.write_bytes(whole + whole[44 if name == "a.wav" else 0 :])
    assert Recording(path, print).seconds == pytest.approx(8, abs=0.2)


def test_tags_after_the_sound_and_any_file_name_are_fine(tmp_path):
    soundfile.write(tmp_path / "a.wav", SOUND, RATE)
    data = bytearray((tmp_path / "a.wav").read_bytes() + b"id3 " + (9000).to_bytes(4, "little") + bytes(9000))
    data[4:8] = (len(data) - 8).to_bytes(4, "little")
    path = tmp_path / os.fsdecode(b"caf\xe9.raw")
    path.write_bytes(data)
    assert Recording(path).seconds == 4
