"""The protocol, the display's updates and the debouncing, with no line and no clock."""

import random
from itertools import pairwise

import numpy as np
import pytest
from luma.oled.device import ssd1306
from PIL import Image, ImageDraw

from hw.device import Control
from hw.panel.button import Switch
from hw.panel.firmata import Greeting, PortLevels, Replies
from hw.panel.firmata_display import FirmataDisplay
from tests.support.driving import same_pixels
from tools.lab.emulators.board import FIRMWARE, VERSION, EmulatedSsd1306


@pytest.mark.parametrize("seed", range(20))
def test_replies_are_found_among_noise_however_they_are_split(seed):
    chance, replies = random.Random(seed), Replies()
    cut_short, analog, text = b"\x90\x01", b"\xe0\x10\x01", b"\xf0\x71N\x00o\x00\xf7"
    stream = b"\x00\xfe\x12" + cut_short + VERSION + FIRMWARE + analog + b"\x91\x10\x01" + text + VERSION
    cuts = [0, *sorted(chance.sample(range(len(stream)), 12)), len(stream)]
    found = [reply for start, end in pairwise(cuts) for reply in replies.feed(stream[start:end])]
    assert found == [Greeting.VERSION, Greeting.FIRMWARE, PortLevels(1, 0x90), Greeting.VERSION]


class Bridge:
    def __init__(self, chip=None):
        self.link, self.chip = FirmataDisplay(0x3C, 64), chip or EmulatedSsd1306()
        self.device = ssd1306(self.link)

    def send(self, pieces=1000):
        sent = b"".join(self.link.next_piece() for _ in range(pieces))
        for message in sent.split(b"\xf7")[:-1]:
            assert len(message) - 1 <= 64
            halves = zip(message[4::2], message[5::2], strict=True)
            self.chip.receive(bytes(low | high << 7 for low, high in halves))
        return len(sent)


def noise(seed):
    return Image.fromarray(np.random.default_rng(seed).random((64, 128)) < 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_the_panel_ends_on_the_last_frame_wherever_earlier_ones_were_interrupted(seed):
    chance, bridge, frame = random.Random(seed), Bridge(), noise(seed)
    for _ in range(25):
        for _ in range(chance.randint(1, 6)):
            x, y = chance.choice([0, 127, chance.randrange(128)]), chance.randrange(64)
            box = (x, y, x + chance.choice([0, 3, 60]), y + chance.choice([0, 20]))
            ImageDraw.Draw(frame).rectangle(box, fill=chance.choice([0, 255]))
        bridge.device.display(frame)
        if chance.random() < 0.1:
            bridge.link.hide_until_redrawn()
        bridge.send(chance.randrange(12))
    bridge.send()
    assert same_pixels(bridge.chip.picture, frame)


def test_only_what_changed_is_sent():
    bridge, frame = Bridge(), noise(0)
    bridge.device.display(frame)
    assert bridge.send() > 2048
    bridge.device.display(frame)
    assert bridge.send() == 0
    frame.putpixel((70, 30), 0 if frame.getpixel((70, 30)) else 255)
    bridge.device.display(frame)
    assert bridge.send() == 28


def test_a_lively_top_row_does_not_starve_the_rest():
    bridge, frame = Bridge(), noise(0)
    for step in range(60):
        frame.paste(noise(step).crop((0, 0, 128, 8)))
        bridge.device.display(frame)
        bridge.send(1)
    assert same_pixels(bridge.chip.picture.crop((0, 8, 128, 64)), frame.crop((0, 8, 128, 64)))


def test_what_the_panel_held_before_is_never_lit():
    bridge = Bridge()
    while bridge.send(1):
        assert bridge.chip.picture.getbbox() is None
    assert bridge.chip.is_on


def test_a_panel_left_in_the_middle_of_a_command_is_still_turned_off_first():
    earlier = Bridge()
    earlier.send()
    earlier.chip.receive(b"\x00\x21")
    Bridge(earlier.chip).send(2)
    assert not earlier.chip.is_on


def reports(levels, *controls):
    """`levels` has a 0 or a 1 for each 10 ms. Gives each report with its place there."""
    reported = []
    switch = Switch(lambda control: reported.append((tick, control)), *controls)
    for tick, level in enumerate(levels):
        switch.on_level(int(level), tick / 100)
        switch.settle(tick / 100)
    return reported


@pytest.mark.parametrize(
    ("levels", "presses"),
    [
        ("11010100000000010101111111", [2]),
        ("10111111110", [1, 10]),
        ("0000000000101011111111", []),
        ("000111111110", [11]),
    ],
)
def test_a_press_counts_once_and_at_its_first_touch(levels, presses):
    assert reports(levels, Control.PAUSE) == [(tick, Control.PAUSE) for tick in presses]


def test_a_contact_mutes_at_once_and_unmutes_when_it_has_come_to_rest():
    found = reports("11010001011111111", Control.MUTED, Control.UNMUTED)
    assert found == [(0, Control.UNMUTED), (2, Control.MUTED), (14, Control.UNMUTED)]


def test_a_bounce_that_is_read_late_is_no_press():
    reported = []
    switch = Switch(reported.append, Control.PAUSE)
    for level, now in [(0, 0.0), (1, 1.0), (0, 1.5), (1, 1.5)]:
        switch.on_level(level, now)
    switch.settle(1.5)
    assert reported == []
