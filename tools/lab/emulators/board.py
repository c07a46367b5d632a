"""An Arduino with StandardFirmata, an SSD1306, an RGB LED and switches, behind a pseudo-terminal.

It shares no code with the driver, so that the two cannot agree on a mistake.
"""

import fcntl
import os
import random
import select
import struct
import termios
import threading
import time
import tty
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

BYTE_S = 10 / 57_600
SYSEX_BUFFER = SERIAL_BUFFER = 64
OUTPUT, PWM, PULL_UP = 0x01, 0x03, 0x0B
PWM_PINS = (3, 5, 6, 9, 10, 11)
VERSION = bytes([0xF9, 2, 5])
FIRMWARE = bytes([0xF0, 0x79, 2, 5]) + "StandardFirmata.ino".encode("utf-16-le") + b"\xf7"
DATA_BYTES = {0x90: 2, 0xC0: 1, 0xD0: 1, 0xE0: 2, 0xF4: 2, 0xF5: 2}
ARGUMENTS = {0x21: 2, 0x22: 2} | dict.fromkeys([0x20, 0x81, 0x8D, 0xA8, 0xD3, 0xD5, 0xD9, 0xDA, 0xDB], 1)


class EmulatedSsd1306:
    """Starts as the chip does: off, in page mode, and with noise in its memory."""

    def __init__(self) -> None:
        self.is_on = False
        self._memory = bytearray(random.Random(0).randbytes(1024))
        self._registers = {0x20: [2], 0x21: [0, 127], 0x22: [0, 7], 0x81: [0x7F], 0x8D: [0x10], 0xA8: [63]}
        self._column = self._page = 0
        self._is_mirrored = self._is_flipped = True  # as modules mount the glass
        self._command: list[int] = []

    @property
    def contrast(self) -> int:
        return self._registers[0x81][0]

    @property
    def picture(self) -> Image.Image:
        pages = np.frombuffer(bytes(self._memory), np.uint8).reshape(8, 128)
        pixels = np.unpackbits(pages, axis=0, bitorder="little")[: self._registers[0xA8][0] + 1]
        is_lit = self.is_on and self._registers[0x8D] == [0x14]  # the charge pump is on
        pixels = pixels[:: -1 if self._is_flipped else 1, :: -1 if self._is_mirrored else 1]
        return Image.fromarray(pixels.astype(bool) & is_lit)

    def receive(self, transfer: bytes) -> None:
        """One I2C write: a control byte, and then commands or pixels."""
        for byte in transfer[1:]:
            (self._store if transfer[0] & 0x40 else self._obey)(byte)

    def _obey(self, byte: int) -> None:
        self._command.append(byte)
        command, *arguments = self._command
        if len(arguments) < ARGUMENTS.get(command, 0):
            return
        self._command, self._registers[command] = [], arguments
        match command:
            case 0x21:
                self._column = arguments[0] % 128
            case 0x22:
                self._page = arguments[0] % 8
            case 0xA0 | 0xA1:
                self._is_mirrored = command == 0xA0
            case 0xC0 | 0xC8:
                self._is_flipped = command == 0xC0
            case 0xAE | 0xAF:
                self.is_on = command == 0xAF

    def _store(self, byte: int) -> None:
        self._memory[self._page * 128 + self._column] = byte
        (left, right), (top, bottom) = self._registers[0x21], self._registers[0x22]
        if self._column != right or self._registers[0x20] != [0]:
            self._column = (self._column + 1) % 128
        else:
            self._column, self._page = left % 128, (top if self._page == bottom else self._page + 1) % 8


@dataclass(frozen=True)
class LightChange:
    at: float  # time.monotonic(), when its last byte left the wire
    colour: tuple[int, ...]  # how much of the time red, green and blue are lit, out of 255
    after_bytes: int  # how many the board had received by then


class EmulatedBoard:
    """Plugged in for the length of a `with` block, at the symbolic link `port`. Any thread may use it."""

    def __init__(
        self,
        port: Path,
        *,
        light_pins: tuple[int, int, int] = (9, 10, 11),
        common_anode: bool = False,
        display_address: int = 0x3C,
        resets_on_open: bool = True,
        boot_s: float = 0.05,  # a real Uno takes over 3
    ) -> None:
        self.port = port
        self.display = EmulatedSsd1306()
        self.light_changes: list[LightChange] = []
        self.bytes_received = 0
        self._light_pins, self._common_anode = light_pins, common_anode
        self._display_address, self._resets_on_open, self._boot_s = display_address, resets_on_open, boot_s
        self._closed_pins: set[int] = set()
        self._wire: deque[tuple[float, int]] = deque()  # each byte, and when it will have arrived
        self._lock = threading.RLock()
        self._thread: threading.Thread | None = None
        self._is_plugged_in = False
        self._reset(boots_at=inf)

    def __enter__(self) -> Self:
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    @property
    def colour(self) -> tuple[int, ...]:
        with self._lock:
            duties = [self._duties.get(pin) for pin in self._light_pins]
        return tuple(0 if duty is None else 255 - duty if self._common_anode else duty for duty in duties)

    @property
    def picture(self) -> Image.Image:
        """The display's picture, in mode "1". It is black while the display is off."""
        with self._lock:
            return self.display.picture

    def set_contact(self, pin: int, closed: bool, bounces: int = 0) -> None:
        with self._lock:
            for is_closed in [closed, not closed] * bounces + [closed]:
                (self._closed_pins.add if is_closed else self._closed_pins.discard)(pin)
                self._report_port(pin // 8)

    def press(self, pin: int, bounces: int = 2) -> None:
        """Press and release a switch. Another press within 50 ms is taken for a bounce."""
        self.set_contact(pin, True, bounces)
        self.set_contact(pin, False, bounces)

    def reboot(self) -> None:
        """Reboot as the reset button does. The display keeps its power and its picture."""
        with self._lock:
            self._reset(boots_at=time.monotonic() + self._boot_s)

    def hang(self) -> None:
        """Stop responding, until a reboot or until the port is opened again."""
        with self._lock:
            self._is_running = False

    def plug_in(self) -> None:
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        # A pty has no DTR to reset the board. Packet mode shows the flush with which pyserial opens a port.
        fcntl.ioctl(self._master, termios.TIOCPKT, struct.pack("i", 1))
        self._is_plugged_in = True
        self.reboot()
        self.port.symlink_to(os.ttyname(self._slave))
        self._thread = threading.Thread(target=self._run, name="emulated board", daemon=True)
        self._thread.start()

    def unplug(self) -> None:
        if not self._thread:
            return
        self.port.unlink()
        self._is_plugged_in = False
        self._thread.join()
        with self._lock:
            self._thread, self.display = None, EmulatedSsd1306()
            self._wire.clear()
            self._reset(boots_at=inf)
            os.close(self._master)
            os.close(self._slave)

    def _reset(self, boots_at: float) -> None:
        self._boots_at, self._is_running = boots_at, False
        self._modes: dict[int, int] = {}
        self._duties: dict[int, int] = {}  # of the pins that are driven
        self._reported: dict[int, int | None] = {}  # the last levels of each watched port
        self._has_i2c = False
        self._message, self._waiting = bytearray(), bytearray()
        self._note_light(time.monotonic())

    def _run(self) -> None:
        while self._is_plugged_in:
            is_readable = select.select([self._master], [], [], 0.001 if self._wire else 0.05)[0]
            with self._lock:
                if is_readable:
                    self._take_packet(os.read(self._master, 4096))
                now = time.monotonic()
                if now >= self._boots_at:
                    self._finish_boot(now)
                while self._wire and self._wire[0][0] <= now:
                    self._receive(*self._wire.popleft())

    def _take_packet(self, packet: bytes) -> None:
        if packet[0] & termios.TIOCPKT_FLUSHREAD and self._resets_on_open:
            self.reboot()
        start = max(time.monotonic(), self._wire[-1][0] if self._wire else 0.0)
        self._wire.extend((start + count * BYTE_S, byte) for count, byte in enumerate(packet[1:], 1))

    def _finish_boot(self, now: float) -> None:
        self._boots_at, self._is_running = inf, True
        self._duties = dict.fromkeys(range(2, 14), 0)  # low outputs, which light a common anode
        self._note_light(now)
        self._send(VERSION + FIRMWARE + b"".join(bytes([0xE0 + analog, 0x55, 2]) for analog in range(6)))
        for byte in self._waiting:
            self._parse(now, byte)

    def _receive(self, at: float, byte: int) -> None:
        self.bytes_received += 1
        if self._is_running:
            self._parse(at, byte)
        elif len(self._waiting) < SERIAL_BUFFER:
            self._waiting.append(byte)

    def _parse(self, at: float, byte: int) -> None:
        message = self._message
        if message[:1] == b"\xf0":
            if byte == 0xF7:
                self._obey_sysex(bytes(message[1:]))
                message.clear()
            elif len(message) <= SYSEX_BUFFER:
                message.append(byte)
        elif byte == 0xF9:
            self._send(VERSION)
        elif byte & 0x80:
            message[:] = [byte]
        elif message:
            message.append(byte)
            command = message[0] if message[0] >= 0xF0 else message[0] & 0xF0
            if len(message) > DATA_BYTES.get(command, 0):
                self._obey(command, message[0] & 0x0F, bytes(message[1:]))
                self._note_light(at)
                message.clear()

    def _obey(self, command: int, channel: int, data: bytes) -> None:
        if command == 0xF4 and (data[1] != PWM or data[0] in PWM_PINS):
            pin, self._modes[data[0]] = data
            self._duties.pop(pin, None)
            if self._modes[pin] in (OUTPUT, PWM):
                self._duties[pin] = 0
            self._report_port(pin // 8)
        elif command == 0xE0 and self._modes.get(channel) == PWM:
            self._duties[channel] = data[0] | data[1] << 7
        elif command == 0xD0:
            self._reported.pop(channel, None)
            if data[0]:
                self._reported[channel] = None
                self._report_port(channel)

    def _obey_sysex(self, sysex: bytes) -> None:
        if sysex[:1] == b"\x79":
            self._send(FIRMWARE)
        elif sysex[:1] == b"\x78":
            self._has_i2c = True
        elif self._has_i2c and sysex[:3] == bytes([0x76, self._display_address, 0]):
            halves = zip(sysex[3::2], sysex[4::2], strict=False)
            self.display.receive(bytes((low | high << 7) & 0xFF for low, high in halves))

    def _report_port(self, port: int) -> None:
        high = {pin for pin, mode in self._modes.items() if mode == PULL_UP} - self._closed_pins
        levels = sum(1 << pin % 8 for pin in high if pin // 8 == port)
        if self._is_running and self._reported.get(port, levels) != levels:
            self._reported[port] = levels
            self._send(bytes([0x90 + port, levels & 0x7F, levels >> 7]))

    def _note_light(self, at: float) -> None:
        changes, colour = self.light_changes, self.colour
        if changes and changes[-1].colour == colour:
            return
        change = LightChange(at, colour, self.bytes_received)
        if changes and at - changes[-1].at < 7 * BYTE_S:  # the three pins of one colour change
            changes[-1] = change
        else:
            changes.append(change)

    def _send(self, data: bytes) -> None:
        with suppress(BlockingIOError):  # nobody is reading
            os.write(self._master, data)
