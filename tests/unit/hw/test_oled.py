"""luma's drivers against the emulated chip. Only the kernel's buses are stood in for."""

import errno
import gc

import luma.oled.device
import pytest
from pydantic import ValidationError

from hw.errors import DeviceError
from hw.panel.oled import OledSettings
from hw.panel.status_picture import SHIFTS
from hw.views import Mode, Status, View
from tests.support.driving import lumas_picture, same_pixels
from tools.lab.emulators.board import EmulatedSsd1306

VIEW = View(status=Status(Mode.LIVE, "", "Doctor", 0.4, 150, 3, "Take 0.5 mg at night"))
SPI = "/dev/spidev0.0"


class Header:
    """The box's pins, with a display on them."""

    def __init__(self):
        self.chip, self.levels, self.handles, self.bytes_sent = EmulatedSsd1306(), {}, set(), 0

    def deliver(self, control, data):
        if not self.chip:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
        self.bytes_sent += len(data)
        self.chip.receive(bytes([control, *data]))


@pytest.fixture
def header(monkeypatch):
    header = Header()

    class Handle:
        def __enter__(self):
            header.handles.add(self)
            return self

        def __exit__(self, *_):
            header.handles.discard(self)

    class I2c(Handle):
        def open(self, path):
            self.__enter__()

        close = Handle.__exit__

        def write_i2c_block_data(self, address, control, data):
            assert (address, len(data) <= 32) == (0x3C, True)
            header.deliver(control, data)

    class Spi(Handle):
        def __init__(self, path, mode, max_speed):
            assert mode == 0

        def transfer(self, data):
            assert len(data) <= 4096
            assert header.levels[25], "the display is held in reset"
            header.deliver(0x40 if header.levels[24] else 0, data)

    class Gpio(Handle):
        def __init__(self, path, line, direction):
            self.line = line
            self.write(direction == "high")

        def write(self, level):
            header.levels[self.line] = level

    for name, stand_in in {"SMBus": I2c, "SPI": Spi, "GPIO": Gpio}.items():
        monkeypatch.setattr(f"hw.panel.oled.{name}", stand_in)
    monkeypatch.setattr("hw.panel.status_picture.SHIFTS", SHIFTS[:1])  # a minute may turn during a test
    monkeypatch.setattr("hw.panel.status_picture.SHIFT_EVERY_S", 1e12)
    return header


@pytest.mark.parametrize("port", ["/dev/i2c-1", SPI])
def test_the_display_shows_lumas_picture_until_closed(header, port):
    oled = OledSettings(port=port).open(print)
    oled.update(VIEW)
    assert same_pixels(header.chip.picture, lumas_picture(VIEW.status))
    oled.close()
    assert not header.chip.is_on
    assert not header.handles


@pytest.mark.parametrize(
    "settings",
    [
        {"controller": "ssd1309"},
        {"controller": "ssd1315", "size": "128x32"},
        {"controller": "sh1106", "upside_down": True},
        {"controller": "ssd1322", "size": "256x64", "port": SPI},
    ],
)
def test_each_controller_is_sent_a_picture_only_when_it_changes(header, settings):
    oled = OledSettings(**settings).open(print)
    header.bytes_sent = 0
    oled.update(VIEW)
    assert header.bytes_sent > 500
    header.bytes_sent = 0
    assert oled.update(VIEW).seconds > 1
    assert header.bytes_sent == 1


def test_a_display_that_has_gone_is_noticed_while_the_picture_is_steady(header):
    oled = OledSettings().open(print)
    oled.update(VIEW)
    header.chip = None
    with pytest.raises(DeviceError, match="unplugged"):
        oled.update(VIEW)
    oled.close()
    assert not header.handles


def test_trying_an_absent_display_again_and_again_leaks_nothing(header):
    def drivers():
        gc.collect()
        return sum(type(each) is luma.oled.device.ssd1306 for each in gc.get_objects())

    header.chip, before = None, drivers()
    for _ in range(3):
        with pytest.raises(DeviceError, match="absent"):
            OledSettings().open(print)
    assert drivers() <= before
    assert not header.handles


@pytest.mark.parametrize("name", ["i2c-1", "spidev0.0"])
@pytest.mark.parametrize("exists", [False, True])
def test_what_is_not_a_bus_is_a_fault(tmp_path, name, exists):
    if exists:
        (tmp_path / name).touch()
    with pytest.raises(DeviceError, match=name):
        OledSettings(port=str(tmp_path / name)).open(print)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"port": "/dev/ttyUSB0"}, "use a bus"),
        ({"size": "256x64"}, "only go together"),
        ({"controller": "ssd1322", "size": "256x64"}, "has no I2C"),
        ({"port": SPI, "reset_line": 24}, "other than dc_line"),
    ],
)
def test_parts_that_do_not_agree_are_refused(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        OledSettings(**settings)
