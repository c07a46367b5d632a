"""What a virtual card cannot do. tests/daemon/capture/ captures through real ALSA."""

from contextlib import closing
from itertools import islice, pairwise

import numpy as np
import pytest

from daemon.recogniser.capture.inputs import open_inputs
from daemon.settings import CaptureSettings
from hw.audio.sound_card import from_16_bits, sample_decoder
from hw.errors import DeviceError


@pytest.mark.parametrize(
    ("name", "minus_a_half_then_a_quarter"),
    [
        ("U8", "40 a0"),
        ("S8", "c0 20"),
        ("S16_LE", "00c0 0020"),
        ("U16_BE", "4000 a000"),
        ("S24_3LE", "0000c0 000020"),
        ("S24_3BE", "c00000 200000"),
        ("S20_3LE", "00000c 000002"),
        ("S24_LE", "0000c0ff 00002000"),
        ("S24_LE", "0000c000 00002055"),
        ("S32_LE", "000000c0 00000020"),
        ("FLOAT_LE", "000000bf 0000803e"),
    ],
)
def test_each_linear_format_is_decoded(name, minus_a_half_then_a_quarter):
    assert sample_decoder(name)(bytes.fromhex(minus_a_half_then_a_quarter)).tolist() == [-0.5, 0.25]


def test_the_quick_decoder_agrees_with_the_general_one():
    every_sample = np.arange(2**16, dtype="<u2").tobytes()
    assert np.array_equal(from_16_bits(every_sample), sample_decoder("S16_LE")(every_sample))


STUBBORN_ALSA = """
import struct, time
PCM_CAPTURE = PCM_NONBLOCK = PCM_FORMAT_S16_LE = 0
ALSAAudioError = LookupError

class PCM:
    def __init__(self, *_, device, periodsize, **asked):
        self.format, channels = device.split(",")
        self.channels, self.period, self.reads = int(channels), periodsize, 0

    def info(self):
        return dict(rate=16_000, channels=self.channels, format_name=self.format, period_size=self.period)

    def read(self):
        time.sleep(self.period / 16_000)
        self.reads += 1
        overruns, since = divmod(self.reads, 20)
        frame = struct.pack("<4i", 1 << 30, overruns << 20, 0, -(1 << 30))[: 4 * self.channels]
        return (self.period, frame * self.period) if since else (-32, b"")

    def avail(self): return 0
    def polldescriptors(self): return [(0, 4)]
    def polldescriptors_revents(self, events): pass
    def close(self): pass
"""


@pytest.fixture
def stubborn_cards(tmp_path, monkeypatch):
    """Each gives 16 kHz and the format and channels in its name, whatever was asked, as a hw: device does.

    Every twentieth read is an overrun, and channel 1 counts them.
    """
    (tmp_path / "alsaaudio.py").write_text(STUBBORN_ALSA)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.mark.usefixtures("stubborn_cards")
def test_the_cards_real_format_is_used_and_an_overrun_is_marked():
    with closing(open_inputs(CaptureSettings(device="S32_LE,4", lapel_channel=3), patience_s=20)) as inputs:
        assert inputs.description == "S32_LE,4 (16000 Hz, S32_LE)"
        blocks = list(islice(inputs.blocks(), 45))
    sound = [block for block in blocks if block is not None]
    assert all(block.shape == (800, 2) and (block[:, 0] == -0.5).all() for block in sound)
    assert sound[-1][0, 1] > sound[0][0, 1]
    assert all(a is None or b is None or a[0, 1] == b[0, 1] for a, b in pairwise(blocks))


@pytest.mark.usefixtures("stubborn_cards")
def test_a_mono_card_can_be_the_lapels():
    capture = CaptureSettings(device="S32_LE,1", line_device="S32_LE,4", line_channel=3)
    with closing(open_inputs(capture, patience_s=20)) as inputs:
        assert next(inputs.blocks())[0] == pytest.approx([0.5, -0.5], abs=0.001)


@pytest.mark.usefixtures("stubborn_cards")
@pytest.mark.parametrize(
    ("device", "complaint"), [("MU_LAW,2", "MU_LAW samples.*plughw"), ("S32_LE,1", "only one channel")]
)
def test_a_card_that_will_not_do_is_refused(device, complaint):
    with pytest.raises(DeviceError, match=complaint):
        open_inputs(CaptureSettings(device=device), patience_s=20)
