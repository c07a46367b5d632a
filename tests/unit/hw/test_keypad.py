"""evdev reads real event records from a pipe. Only the ioctls, which need a real device, are stood in for."""

import os
import struct
from contextlib import closing

import pytest
from evdev import ecodes
from evdev.eventio import EventIO
from pydantic import ValidationError

from hw.device import Control
from hw.errors import DeviceError
from hw.panel.keypad import KeypadSettings
from hw.views import View
from tests.support.driving import drive

RELEASE, PRESS, REPEAT = range(3)


class Pedal(EventIO):
    def __init__(self):
        self.fd, self.far_end = os.pipe2(os.O_NONBLOCK)
        self.is_grabbed = self.is_closed = False

    def capabilities(self, absinfo):
        return {ecodes.EV_KEY: [ecodes.KEY_A, ecodes.KEY_B, ecodes.KEY_C, ecodes.KEY_MICMUTE]}

    def grab(self):
        self.is_grabbed = True

    def close(self):
        self.is_closed = True

    def send(self, code, *values, kind=ecodes.EV_KEY):
        for value in values:
            os.write(self.far_end, struct.pack("llHHi", 0, 0, kind, code, value))
            os.write(self.far_end, struct.pack("llHHi", 0, 0, ecodes.EV_SYN, ecodes.SYN_REPORT, 0))


@pytest.fixture
def pedal(monkeypatch):
    pedal = Pedal()
    monkeypatch.setattr("hw.panel.keypad.InputDevice", lambda port: pedal)
    yield pedal
    os.close(pedal.fd)
    os.close(pedal.far_end)


def test_only_the_press_of_a_named_key_counts(pedal):
    controls = []
    with closing(KeypadSettings(port="pedal", new_visit_keys=["KEY_C"]).open(controls.append)) as keypad:
        assert pedal.is_grabbed
        assert keypad.update(View()).readable == (pedal.fd,)
        pedal.send(ecodes.KEY_C, REPEAT, RELEASE)  # held at connect
        pedal.send(ecodes.KEY_B, PRESS, *[REPEAT] * 100, RELEASE)
        pedal.send(ecodes.KEY_A, PRESS, RELEASE)
        pedal.send(ecodes.KEY_B, 1, kind=ecodes.EV_ABS)
        pedal.send(ecodes.KEY_C, PRESS, RELEASE)
        pedal.send(ecodes.KEY_MICMUTE, PRESS)
        drive(keypad, View(), lambda: Control.MUTE_KEY in controls)
    assert controls == [Control.PAUSE, Control.NEW_VISIT, Control.MUTE_KEY]
    assert pedal.is_closed


def test_a_device_without_the_keys_is_let_go(pedal):
    with pytest.raises(DeviceError, match="none of these keys"):
        KeypadSettings(port="pedal", pause_keys=["BTN_0"], mute_keys=[]).open(print)
    assert pedal.is_closed
    assert not pedal.is_grabbed


@pytest.mark.parametrize("name", ["absent", "plain"])
def test_what_is_not_an_event_device_is_a_fault(tmp_path, name):
    (tmp_path / "plain").touch()
    with pytest.raises(DeviceError, match="absent, in use or not a keypad"):
        KeypadSettings(port=str(tmp_path / name)).open(print)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"pause_keys": ["b"]}, "no key is called 'B'"),
        ({"pause_keys": ["LED_MUTE"]}, "no key is called"),
        ({"mute_keys": ["KEY_B"]}, "named twice"),
        ({"pause_keys": [], "mute_keys": []}, "name a key"),
    ],
)
def test_wrong_keys_are_refused(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        KeypadSettings(port="pedal", **settings)


def test_a_mute_button_cannot_resume():
    assert Control.PAUSE in KeypadSettings(port="pedal").controls
    assert Control.PAUSE not in KeypadSettings(port="button", pause_keys=[]).controls


def test_the_hold_key_sends_on_release_and_withdraws_when_held_down(pedal):
    controls = []
    with closing(KeypadSettings(port="pedal", hold_keys="KEY_C").open(controls.append)) as keypad:
        pedal.send(ecodes.KEY_C, RELEASE, PRESS, RELEASE, PRESS, REPEAT)
        drive(keypad, View(), lambda: Control.IGNORE_LINE in controls)
        pedal.send(ecodes.KEY_C, RELEASE)
        pedal.send(ecodes.KEY_B, PRESS)
        drive(keypad, View(), lambda: Control.PAUSE in controls)
    assert controls == [Control.HOLD, Control.IGNORE_LINE, Control.PAUSE]
