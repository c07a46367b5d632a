"""The doctor's display on the box's own I2C or SPI bus."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, Self

import luma.core.error
import luma.oled.device
from luma.core.interface.serial import i2c
from periphery import GPIO, SPI
from pydantic import Field, model_validator
from smbus2 import SMBus

from hw.device import DeviceSettings, Report, Wait
from hw.errors import DeviceError
from hw.panel.status_picture import Panel
from hw.views import View

PROBE_S = 2.0
SPI_HZ = 4_000_000  # the most that an SH1106 takes
SPI_TRANSFER = 4096  # the kernel's limit, in bytes
RESET_S = 0.01


class OledSettings(DeviceSettings):
    """An OLED display on the box's own I2C or SPI pins."""

    port: str = Field("/dev/i2c-1", min_length=1)
    """Its bus, such as /dev/i2c-1 or /dev/spidev0.0."""
    controller: Literal["ssd1306", "ssd1309", "ssd1315", "sh1106", "ssd1322"] = "ssd1306"
    """The chip on the display."""
    size: Literal["128x64", "128x32", "256x64"] = "128x64"
    """The size in pixels; 256x64 is for the ssd1322."""
    brightness: float = Field(0.6, ge=0.05, le=1)
    """The display's brightness. A dimmer display lasts longer."""
    upside_down: bool = False
    """Whether it is mounted upside down."""
    address: Literal[0x3C, 0x3D] = 0x3C
    """On I2C, its address: 0x3C or 0x3D."""
    gpio_chip: str = Field("/dev/gpiochip0", min_length=1)
    """On SPI, the GPIO chip with the next two lines; `gpioinfo` lists them."""
    dc_line: int = Field(24, ge=0)
    """On SPI, the GPIO line to its D/C pin."""
    reset_line: int | Literal["none"] = 25
    """On SPI, the GPIO line to its reset pin, or "none"."""

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        if not Path(self.port).name.startswith(("i2c-", "spidev")):
            raise ValueError(f"port is {self.port!r}; use a bus such as /dev/i2c-1 or /dev/spidev0.0")
        if (self.controller == "ssd1322") != (self.size == "256x64"):
            raise ValueError('controller "ssd1322" and size "256x64" only go together')
        if self.controller == "ssd1322" and not self.is_on_spi:
            raise ValueError("the ssd1322 has no I2C; use a port such as /dev/spidev0.0")
        if self.reset_line != "none" and (self.reset_line < 0 or self.reset_line == self.dc_line):
            raise ValueError(
                f'reset_line is {self.reset_line}; use a GPIO line other than dc_line, or "none"'
            )
        return self

    @property
    def display_height(self) -> int:
        return int(self.size.split("x")[1])

    @property
    def path(self) -> str:
        return self.port

    @property
    def is_on_spi(self) -> bool:
        return Path(self.port).name.startswith("spidev")

    def open(self, report: Report) -> "Oled":
        width, height = map(int, self.size.split("x"))
        with _failing(self.port), ExitStack() as opened:
            link = self._open_spi(opened) if self.is_on_spi else self._open_i2c(opened)
            driver = getattr(luma.oled.device, self.controller)
            device = driver(link, width, height, rotate=2 if self.upside_down else 0, mode="1")
            return Oled(device, self, opened.pop_all())

    def _open_i2c(self, opened: ExitStack) -> i2c:
        bus = opened.enter_context(closing(SMBus()))
        bus.open(self.port)
        return i2c(bus, address=self.address)

    def _open_spi(self, opened: ExitStack) -> "SpiLink":
        bus = opened.enter_context(SPI(self.port, 0, SPI_HZ))
        data_or_command = opened.enter_context(GPIO(self.gpio_chip, self.dc_line, "low"))
        if self.reset_line != "none":
            reset = opened.enter_context(GPIO(self.gpio_chip, self.reset_line, "low"))
            time.sleep(RESET_S)
            reset.write(True)
            time.sleep(RESET_S)
        return SpiLink(bus, data_or_command)


class SpiLink:
    """An SPI transport for luma. Its own needs RPi.GPIO, which drives only the older Raspberry Pis."""

    def __init__(self, bus: SPI, data_or_command: GPIO) -> None:
        self._bus, self._data_or_command = bus, data_or_command

    def command(self, *command: int) -> None:
        self._send(command, is_data=False)

    def data(self, data: Sequence[int]) -> None:
        self._send(data, is_data=True)

    def _send(self, values: Sequence[int], is_data: bool) -> None:
        self._data_or_command.write(is_data)
        for start in range(0, len(values), SPI_TRANSFER):
            self._bus.transfer(bytes(values[start : start + SPI_TRANSFER]))


class Oled:
    def __init__(self, device: luma.oled.device.device, settings: OledSettings, opened: ExitStack) -> None:
        self._device, self._port, self._opened = device, settings.port, opened
        self._panel = Panel(device, settings.brightness)

    def update(self, view: View) -> Wait:
        with _failing(self._port):
            self._device.show()  # changes nothing, but on I2C it fails if the display has gone
            return Wait(min(PROBE_S, self._panel.show(view.status, time.monotonic())))

    def close(self) -> None:
        with suppress(OSError, luma.core.error.Error), self._opened:
            self._device.hide()
            self._device.clear()


@contextmanager
def _failing(port: str) -> Iterator[None]:
    try:
        yield
    except (OSError, luma.core.error.Error) as error:
        raise DeviceError(f"the display on {port} is absent or unplugged: {error}") from None
