"""An Arduino running StandardFirmata, with the doctor's display, light and buttons on one serial line."""

import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Literal, Self

from luma.oled.device import ssd1306
from pydantic import Field, model_validator

from hw.device import Control, DeviceSettings, Report, Wait
from hw.errors import DeviceError
from hw.panel import firmata
from hw.panel.button import Switch
from hw.panel.firmata import Greeting, PinMode, PortLevels
from hw.panel.firmata_display import FirmataDisplay
from hw.panel.light import COLOURS, OFF, Blinker, Colour, duty_cycles
from hw.panel.status_picture import Panel, status_font
from hw.serial_line import SerialLine
from hw.views import Mode, Status, View

BOOT_S = 4.0  # a bootloader's wait, and then Firmata's 2.1 s of blinking
HEARTBEAT_S = 1.0
HUNG_AFTER_S = 4.0  # long enough for a reboot
FILL_TO_S, REFILL_AT_S = 0.02, 0.005  # pixels are queued only briefly, since the light waits behind them


@dataclass(frozen=True)
class Pinout:
    """A board's usable pins: not the serial pins 0 and 1, the I2C pins, or 13, which Firmata blinks."""

    switches: tuple[int, ...]
    dimmable: tuple[int, ...]


PINOUTS = {
    "uno": Pinout((*range(2, 13), *range(14, 18)), (3, 5, 6, 9, 10, 11)),
    "leonardo": Pinout((*range(4, 13), *range(18, 24)), (5, 6, 9, 10, 11)),
}


class BoardSettings(DeviceSettings):
    """An Arduino running StandardFirmata, with any of a display, a light, buttons and a mute contact."""

    port: str = Field(min_length=1)
    """Its serial port, best by its name in /dev/serial/by-id/."""
    model: Literal["uno", "leonardo"] = "uno"
    """Whose pins it has: a Nano counts as "uno", and a Micro as "leonardo"."""
    display: Literal["128x64", "128x32", "none"] = "128x64"
    """The size of the SSD1306 display on its SDA and SCL pins."""
    display_address: Literal[0x3C, 0x3D] = 0x3C
    """The display's I2C address, 0x3C or 0x3D."""
    display_brightness: float = Field(0.6, ge=0.05, le=1)
    """The display's brightness. A dimmer display lasts longer."""
    upside_down: bool = False
    """Whether the display is mounted upside down."""
    light: Literal["common-cathode", "common-anode", "none"] = "common-cathode"
    """The kind of RGB LED: its common leg goes to ground if a cathode, and to 5 V if an anode."""
    light_pins: tuple[int, int, int] = (9, 10, 11)
    """The PWM pins of its red, green and blue legs, each through a resistor."""
    light_brightness: float = Field(1.0, ge=0.05, le=1)
    """The brightness of the LED."""
    pause_pin: int | Literal["none"] = 4
    """The pin that the pause and resume button joins to ground, or "none"."""
    new_visit_pin: int | Literal["none"] = 7
    """The pin that the new-visit button joins to ground, or "none"."""
    hold_pin: int | Literal["none"] = "none"
    """The pin that the hold and send button joins to ground, or "none". Held down, it withdraws a line."""
    mute_pin: int | Literal["none"] = "none"
    """The pin that a mute switch's voltage-free contact joins to ground, or "none"."""
    muted_when: Literal["closed", "open"] = "closed"
    """The state of that contact while the call is muted; with "open", a broken wire pauses the captions."""

    @model_validator(mode="after")
    def _check_pins(self) -> Self:
        pinout = PINOUTS[self.model]
        uses = [("light_pins", pin, pinout.dimmable) for pin in self.light_pins if self.light != "none"]
        switches = {
            "pause_pin": self.pause_pin,
            "new_visit_pin": self.new_visit_pin,
            "hold_pin": self.hold_pin,
            "mute_pin": self.mute_pin,
        }
        uses += [(key, pin, pinout.switches) for key, pin in switches.items() if pin != "none"]
        taken: dict[int, str] = {}
        for key, pin, allowed in uses:
            if pin not in allowed:
                raise ValueError(f"{key} cannot use pin {pin}; choose from {', '.join(map(str, allowed))}")
            if pin in taken:
                raise ValueError(f"{key} cannot use pin {pin}, which {taken[pin]} already has")
            taken[pin] = key
        return self

    @property
    def path(self) -> str:
        return self.port

    @property
    def display_height(self) -> int:
        return 0 if self.display == "none" else int(self.display.split("x")[1])

    @property
    def controls(self) -> set[Control]:
        pins = {
            Control.PAUSE: self.pause_pin,
            Control.NEW_VISIT: self.new_visit_pin,
            Control.HOLD: self.hold_pin,
            Control.MUTED: self.mute_pin,
        }
        return {control for control, pin in pins.items() if pin != "none"}

    def open(self, report: Report) -> "Board":
        if self.display != "none":
            status_font()  # if it is missing, fail before the board is reset
        return Board(SerialLine(self.port, firmata.BAUD), self, report)


class Board:
    """Waits for the board to boot, sets its parts up after every boot, and notices if it hangs."""

    def __init__(self, line: SerialLine, settings: BoardSettings, report: Report) -> None:
        self._line, self._settings, self._report = line, settings, report
        self._replies = firmata.Replies()
        self._parts: _Parts | None = None
        # Opening the port resets most boards, and bytes sent to a bootloader can keep it from leaving.
        self._ask_at = time.monotonic() + BOOT_S
        self._give_up_at = inf

    def update(self, view: View) -> Wait:
        now = time.monotonic()
        for reply in self._replies.feed(self._line.read()):
            if reply is Greeting.FIRMWARE:
                self._parts = _Parts(self._line, self._settings, self._report)
            if self._parts:
                self._ask_at, self._give_up_at = min(self._ask_at, now + HEARTBEAT_S), inf
                if isinstance(reply, PortLevels):
                    self._parts.on_level(reply)
        seconds = self._check_heartbeat(now)
        if self._parts:
            seconds = min(seconds, self._parts.update(view, now))
        return Wait(seconds, (self._line.fileno(),), "" if self._parts else "Waiting for the button board")

    def close(self) -> None:
        if self._parts:
            with suppress(DeviceError):
                self._parts.go_dark()
        self._line.close()

    def _check_heartbeat(self, now: float) -> float:
        """Returns the seconds until the next check. A stuck I2C bus hangs the board silently."""
        port = self._settings.port
        if now >= self._give_up_at:
            if self._parts:
                raise DeviceError(f"the board on {port} has stopped answering; check its display's wires")
            raise DeviceError(f"nothing answers on {port}; is it an Arduino with StandardFirmata?")
        if now >= self._ask_at:
            self._line.write(firmata.ASK_VERSION if self._parts else firmata.END_SYSEX + firmata.ASK_FIRMWARE)
            self._ask_at, self._give_up_at = now + HEARTBEAT_S, min(self._give_up_at, now + HUNG_AFTER_S)
        return min(self._ask_at, self._give_up_at) - now


class _Parts:
    """What is wired to the board, from one boot until the next."""

    def __init__(self, line: SerialLine, settings: BoardSettings, report: Report) -> None:
        self._line = line
        line.write(firmata.END_SYSEX)
        self._light = _Light(line, settings) if settings.light != "none" else None
        self._switches = _watch_switches(line, settings, report)
        self._display = _Display(line, settings) if settings.display != "none" else None

    def on_level(self, levels: PortLevels) -> None:
        for pin, switch in self._switches.items():
            if pin // 8 == levels.port:
                switch.on_level(levels.bits >> pin % 8 & 1, time.monotonic())

    def update(self, view: View, now: float) -> float:
        """Returns the seconds until there is more to do."""
        waits = [inf]
        for switch in self._switches.values():
            switch.settle(now)
            waits.append(switch.settles_at - now)
        if self._light:
            waits.append(self._light.update(view, now))
        if self._display:
            waits.append(self._display.update(view.status, now))
        return min(waits)

    def go_dark(self) -> None:
        if self._light:
            self._light.show(OFF)
        if self._display:
            self._display.turn_off()
        time.sleep(self._line.busy_s)  # some adapters drop what they hold when the port closes


def _watch_switches(line: SerialLine, settings: BoardSettings, report: Report) -> dict[int, Switch]:
    wired = [
        (settings.pause_pin, Switch(report, Control.PAUSE)),
        (settings.new_visit_pin, Switch(report, Control.NEW_VISIT)),
        (settings.hold_pin, Switch(report, Control.HOLD)),
        (settings.mute_pin, Switch(report, Control.MUTED, Control.UNMUTED, settings.muted_when == "open")),
    ]
    switches = {pin: switch for pin, switch in wired if pin != "none"}
    for pin in switches:
        line.write(firmata.set_mode(pin, PinMode.PULL_UP))
    for port in {pin // 8 for pin in switches}:  # last, since a pin that is not yet an input reads as closed
        line.write(firmata.watch_port(port))
    return switches


class _Light:
    def __init__(self, line: SerialLine, settings: BoardSettings) -> None:
        self._line, self._settings = line, settings
        self._blinker = Blinker(COLOURS)
        self._colour = OFF
        line.write(b"".join(firmata.set_mode(pin, PinMode.PWM) for pin in settings.light_pins))
        self._send()

    def update(self, view: View, now: float) -> float:
        colour, stays_s = self._blinker.look(view.signal, now)
        self.show(colour)
        return stays_s

    def show(self, colour: Colour) -> None:
        if colour != self._colour:
            self._colour = colour
            self._send()

    def _send(self) -> None:
        duties = duty_cycles(self._colour, self._settings.light_brightness)
        if self._settings.light == "common-anode":
            duties = tuple(255 - duty for duty in duties)
        self._line.write(b"".join(map(firmata.write_pwm, self._settings.light_pins, duties)))


class _Display:
    def __init__(self, line: SerialLine, settings: BoardSettings) -> None:
        width, height = map(int, settings.display.split("x"))
        self._line = line
        self._link = FirmataDisplay(settings.display_address, height)
        device = ssd1306(self._link, width, height, rotate=2 if settings.upside_down else 0)
        self._panel = Panel(device, settings.display_brightness)
        self._has_words = False
        line.write(firmata.ENABLE_I2C)

    def update(self, status: Status, now: float) -> float:
        moves_in_s = self._panel.show(status, now)
        if self._has_words and not status.caption and status.mode is not Mode.LIVE:
            self._link.hide_until_redrawn()  # a patient's words go at once, not row by row
        self._has_words = bool(status.caption)

        pieces, room = b"", (FILL_TO_S - self._line.busy_s) / self._line.byte_s
        while len(pieces) < room and (piece := self._link.next_piece()):
            pieces += piece
        if pieces:
            self._line.write(pieces)
        return moves_in_s if len(pieces) < room else max(0.0, self._line.busy_s - REFILL_AT_S)

    def turn_off(self) -> None:
        self._line.write(self._link.off())
