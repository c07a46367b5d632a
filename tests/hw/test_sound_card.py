"""What a virtual card cannot do. tests/tools/test_run.py captures through real ALSA."""

from itertools import islice

import numpy as np
import pytest

from hw.errors import DeviceError
from hw.pcm import sample_decoder
from hw.sound_card import SoundCard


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


class StubbornPcm:
    """Gives its own format whatever was asked, as a hw: device does."""

    def __init__(self, format_name, reads=()):
        self.format_name, self.reads = format_name, iter(reads)

    def info(self):
        return {"rate": 44_100, "channels": 4, "format_name": self.format_name}

    def read(self):
        return next(self.reads)


def test_the_cards_real_format_is_used_and_an_overrun_is_marked():
    frame = (1, np.array([0, 1 << 30, 0, -(1 << 30)], "<i4").tobytes())
    card = SoundCard("hw:X", StubbornPcm("S32_LE", [frame, (-32, b""), frame]))
    before, overrun, after = islice(card.blocks(), 3)
    assert (card.rate, card.channels, overrun) == (44_100, 4, None)
    assert before.tolist() == after.tolist() == [[0, 0.5, 0, -0.5]]


def test_a_format_that_is_not_linear_is_refused():
    with pytest.raises(DeviceError, match=r"MU_LAW.*plughw"):
        SoundCard("hw:X", StubbornPcm("MU_LAW"))
