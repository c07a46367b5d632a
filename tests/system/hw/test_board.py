"""The driver against the emulated board, at the true baud rate."""

import os
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from pydantic import ValidationError

from hw.device import Control
from hw.errors import DeviceError
from hw.panel.board import BoardSettings
from hw.panel.status_picture import SHIFTS
from hw.views import Mode, Signal, Status, View
from tests.support.driving import drive, drive_for, lumas_picture, same_pixels
from tools.lab.emulators.board import EmulatedBoard
from tools.lab.emulators.running_box import seconds_until

GREEN, RED, DARK = (0, 255, 0), (255, 0, 0), (0, 0, 0)
TALKING = View(
    status=Status(
        Mode.LIVE, "", "Doctor", 0.6, 140, 2, "Start lisinopril 2.5 mg by mouth every day with food"
    ),
    signal=Signal.EASY,
)


class Desk:
    def __init__(self, stack, board, settings):
        self.stack, self.board, self.settings, self.controls = stack, board, settings, []

    def open(self):
        self.device = self.stack.enter_context(closing(self.settings.open(self.controls.append)))
        return self

    def shows(self, status, **picture):
        return same_pixels(self.board.picture, lumas_picture(status, **picture))

    def show(self, view, **picture):
        drive(self.device, view, lambda: self.shows(view.status, **picture))

    def hear(self, *controls):
        """Waits for these, and a little longer for any that should not come."""
        drive(self.device, TALKING, lambda: len(self.controls) >= len(controls))
        drive_for(self.device, TALKING, 0.15)
        assert self.controls == list(controls)
        self.controls.clear()


@pytest.fixture
def wire(tmp_path, monkeypatch):
    monkeypatch.setattr("hw.panel.status_picture.SHIFTS", SHIFTS[:1])  # a minute may turn during a test
    with ExitStack() as stack:

        def wire(board=None, **settings):
            emulated = stack.enter_context(EmulatedBoard(tmp_path / "board", **board or {}))
            return Desk(stack, emulated, BoardSettings(port=str(emulated.port), **settings))

        yield wire


@pytest.fixture
def impatient(monkeypatch):
    for name, seconds in {"BOOT_S": 0.3, "HEARTBEAT_S": 0.1, "HUNG_AFTER_S": 1.0}.items():
        monkeypatch.setattr(f"hw.panel.board.{name}", seconds)


@pytest.mark.parametrize(
    ("settings", "board", "picture"),
    [
        ({}, {}, {}),
        ({"display": "128x32", "display_address": 0x3D}, {"display_address": 0x3D}, {"size": (128, 32)}),
        ({"upside_down": True, "light": "common-anode"}, {"common_anode": True}, {"rotate": 2}),
    ],
)
def test_the_board_shows_lumas_picture_and_the_light_until_closed(wire, settings, board, picture):
    desk = wire(board, **settings).open()
    desk.show(TALKING, **picture)
    assert desk.board.colour == GREEN
    desk.device.close()
    seconds_until(lambda: desk.board.colour == DARK and not desk.board.display.is_on)


def test_the_light_flashes_while_the_view_stays_the_same(wire):
    desk = wire(display="none", light_pins=(3, 5, 6), board={"light_pins": (3, 5, 6)}).open()
    changes = desk.board.light_changes
    drive(
        desk.device, View(signal=Signal.TOO_FAST), lambda: [each.colour for each in changes].count(RED) == 2
    )
    assert {each.colour for each in changes} == {RED, DARK}


def test_the_light_does_not_wait_behind_a_frame(wire):
    desk = wire().open()
    desk.show(View(signal=Signal.EASY))
    before = desk.board.bytes_received
    desk.device.update(TALKING)
    desk.show(replace(TALKING, signal=Signal.TOO_FAST))
    red = next(change for change in desk.board.light_changes if change.colour == RED)
    assert red.after_bytes - before < 230  # 40 ms
    assert desk.board.bytes_received - before > 1000


def test_a_new_visit_hides_the_words_without_waiting_for_a_frame(wire):
    desk = wire().open()
    desk.show(TALKING)
    drive_for(desk.device, TALKING, 0.05)
    desk.device.update(View())
    seconds_until(lambda: desk.board.picture.getbbox() is None)
    desk.show(View())


def test_an_idle_board_is_dim_and_gets_only_a_heartbeat(wire, monkeypatch):
    monkeypatch.setattr("hw.panel.status_picture.SHIFT_EVERY_S", 1e12)
    monkeypatch.setattr("hw.panel.status_picture.SHIFT_EVERY_S", 1e12)
    desk, idle = wire().open(), View(status=Status(is_idle=True), signal=Signal.PAUSED)
    desk.show(idle)
    before = desk.board.bytes_received
    assert drive_for(desk.device, idle, 1.2) < 10
    assert desk.board.bytes_received - before < 5
    assert desk.board.display.contrast == 1
    desk.show(TALKING)
    assert desk.board.display.contrast == 153


def test_each_bouncing_press_counts_once(wire):
    desk = wire(display="none", light="none", mute_pin=8).open()
    desk.hear(Control.UNMUTED)
    for pin, control in [(4, Control.PAUSE), (7, Control.NEW_VISIT), (4, Control.PAUSE)]:
        desk.board.press(pin, bounces=4)
        desk.hear(control)
    assert [change.colour for change in desk.board.light_changes] == [DARK]


def test_the_hold_button_is_claimed_only_where_it_is_wired(wire):
    assert Control.HOLD not in BoardSettings(port="board").controls
    desk = wire(display="none", light="none", hold_pin=12, mute_pin=8).open()
    assert Control.HOLD in desk.settings.controls
    desk.hear(Control.UNMUTED)
    desk.board.press(12)
    desk.hear(Control.HOLD)
    desk.board.set_contact(12, closed=True, bounces=3)
    desk.hear(Control.IGNORE_LINE)
    desk.board.set_contact(12, closed=False, bounces=3)
    desk.hear()


def test_a_button_held_at_connect_is_no_press(wire):
    desk = wire(display="none", mute_pin=2)
    desk.board.set_contact(4, closed=True)
    desk.open().hear(Control.UNMUTED)
    desk.board.set_contact(4, closed=False, bounces=3)
    desk.board.press(7)
    desk.hear(Control.NEW_VISIT)


@pytest.mark.parametrize("muted_when", ["closed", "open"])
def test_the_mute_contact_is_reported_when_first_known_and_at_each_change(wire, muted_when):
    desk = wire(display="none", mute_pin=14, muted_when=muted_when)
    desk.board.set_contact(14, closed=muted_when == "closed")
    desk.open().hear(Control.MUTED)
    desk.board.set_contact(14, closed=muted_when != "closed", bounces=3)
    desk.hear(Control.UNMUTED)


def test_nothing_is_sent_to_a_board_that_is_booting(wire):
    desk = wire({"boot_s": 60}).open()
    drive_for(desk.device, TALKING, 0.3)
    desk.device.close()
    time.sleep(0.05)
    assert desk.board.bytes_received == 0


def test_a_board_that_does_not_reset_is_asked_even_if_left_in_mid_message(wire, impatient):
    desk = wire({"resets_on_open": False, "boot_s": 0})
    port = os.open(desk.board.port, os.O_WRONLY | os.O_NOCTTY)
    os.write(port, b"\xf0\x76\x3c\x00\x40")
    os.close(port)
    seconds_until(lambda: desk.board.bytes_received == 5)
    desk.open().show(TALKING)


def test_a_reboot_in_mid_frame_sets_everything_up_again(wire):
    desk = wire().open()
    desk.show(View())
    desk.device.update(TALKING)
    desk.board.reboot()
    drive(desk.device, TALKING, lambda: desk.board.colour == GREEN and desk.shows(TALKING.status))
    desk.board.press(4)
    desk.hear(Control.PAUSE)


def test_a_hung_board_is_a_fault_that_reopening_mends(wire, impatient):
    desk = wire(display="none").open()
    drive_for(desk.device, TALKING, 1.5)
    desk.board.hang()
    with pytest.raises(DeviceError, match="stopped answering"):
        drive(desk.device, TALKING, lambda: False)
    desk.device.close()
    drive(desk.open().device, View(signal=Signal.TOO_FAST), lambda: desk.board.colour == RED)


def test_something_that_is_not_firmata_is_a_fault(wire, impatient):
    with pytest.raises(DeviceError, match="is it an Arduino with StandardFirmata"):
        drive(wire({"boot_s": 60}).open().device, TALKING, lambda: False)


def test_an_unplugged_board_is_a_fault_and_comes_back_with_the_current_view(wire):
    desk = wire().open()
    desk.show(View())
    desk.board.unplug()
    with pytest.raises(DeviceError, match="unplugged"):
        drive(desk.device, View(), lambda: False)
    desk.device.close()
    with pytest.raises(DeviceError, match="absent"):
        desk.open()
    desk.board.plug_in()
    desk.open().show(TALKING)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"pause_pin": 1}, "pause_pin cannot use pin 1; choose from 2, 3"),
        ({"mute_pin": 18}, "mute_pin cannot use pin 18"),
        ({"model": "leonardo", "new_visit_pin": 2}, "new_visit_pin cannot use pin 2"),
        ({"light_pins": (8, 10, 11)}, "choose from 3, 5, 6, 9, 10, 11"),
        ({"light_pins": (9, 9, 11)}, "which light_pins already has"),
        ({"mute_pin": 4}, "which pause_pin already has"),
    ],
)
def test_a_wrong_pin_is_refused(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        BoardSettings(port="board", **settings)


def test_an_absent_part_frees_its_pins():
    assert Control.PAUSE in BoardSettings(port="board", light="none", pause_pin=9).controls
    assert Control.PAUSE not in BoardSettings(port="board", pause_pin="none", mute_pin=4).controls
