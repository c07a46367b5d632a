"""The part of the Firmata protocol that an LED, some switches and an I2C display need."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

BAUD = 57_600
MOST_I2C_BYTES = 30  # the board's 64-byte sysex buffer corrupts a longer write, and does not say so

ASK_VERSION = b"\xf9"
ASK_FIRMWARE = b"\xf0\x79\xf7"
END_SYSEX = b"\xf7"  # harmless alone, and until it comes a half-received sysex swallows everything
ENABLE_I2C = b"\xf0\x78\x00\x00\xf7"


class PinMode(IntEnum):
    PWM = 0x03
    PULL_UP = 0x0B


def set_mode(pin: int, mode: PinMode) -> bytes:
    return bytes([0xF4, pin, mode])


def write_pwm(pin: int, duty: int) -> bytes:
    return bytes([0xE0 + pin]) + _in_sevens(bytes([duty]))


def watch_port(port: int) -> bytes:
    """The board answers with the port's levels at once, and again at every change."""
    return bytes([0xD0 + port, 1])


def write_i2c(address: int, data: bytes) -> bytes:
    return bytes([0xF0, 0x76, address, 0]) + _in_sevens(data) + END_SYSEX


def _in_sevens(data: bytes) -> bytes:
    return bytes(half for byte in data for half in (byte & 0x7F, byte >> 7))


class Greeting(Enum):
    VERSION = auto()
    FIRMWARE = auto()  # sent on request, and after every boot


@dataclass(frozen=True)
class PortLevels:
    port: int  # a port holds pin 8 * port and the seven above it
    bits: int


class Replies:
    """Picks messages out of the board's bytes. Only a command has its top bit set, so it resynchronises."""

    _LONGEST = 256
    _MESSAGE = re.compile(rb"[\x90-\x9f\xf9][\x00-\x7f]{2}|\xf0\x79[\x00-\x7f]{2,}\xf7")

    def __init__(self) -> None:
        self._unread = b""

    def feed(self, data: bytes) -> list[Greeting | PortLevels]:
        data = self._unread + data
        found = list(self._MESSAGE.finditer(data))
        self._unread = data[found[-1].end() if found else 0 :][-self._LONGEST :]
        return [_meaning(match[0]) for match in found]


def _meaning(message: bytes) -> Greeting | PortLevels:
    match message[0]:
        case 0xF9:
            return Greeting.VERSION
        case 0xF0:
            return Greeting.FIRMWARE
        case command:
            return PortLevels(command & 0x0F, message[1] | message[2] << 7)
