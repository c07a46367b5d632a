import os

import numpy as np
import pytest
import soundfile
import soxr

from daemon.asr.frontend.channel_map import ChannelMap
from daemon.asr.timing import RATE
from hw.audio.recording import Recording
from hw.errors import DeviceError
from tests.support import DEMO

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


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.aiff", "a.rf64", "a.w64"])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.95])
def test_a_truncated_file_is_refused_quietly(name, share, tmp_path, capfd):
    path = tmp_path / name
    soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(DeviceError, match=r"truncated|damaged"):
        Recording(path)
    assert capfd.readouterr().err == ""


def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, SOUND, RATE)
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = b"\xff" * 4
    path.write_bytes(data)
    assert Recording(path).seconds == 4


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
def test_a_file_with_more_sound_than_its_header_admits_is_refused(name, tmp_path):
    path = tmp_path / name
    soundfile.write(path, SOUND, RATE)
    whole = path.read_bytes()
    path.write_bytes(whole + whole[44 if name == "a.wav" else 0 :])
    with pytest.raises(DeviceError, match="more sound than"):
        Recording(path)


def test_tags_after_the_sound_and_any_file_name_are_fine(tmp_path):
    soundfile.write(tmp_path / "a.wav", SOUND, RATE)
    data = bytearray((tmp_path / "a.wav").read_bytes() + b"id3 " + (9000).to_bytes(4, "little") + bytes(9000))
    data[4:8] = (len(data) - 8).to_bytes(4, "little")
    path = tmp_path / os.fsdecode(b"caf\xe9.raw")
    path.write_bytes(data)
    assert Recording(path).seconds == 4
