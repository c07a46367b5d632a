"""Adafruit's USB tower light. It cannot dim and has no blue, but each lamp has a place of its own."""

import time
from collections.abc import Mapping
from contextlib import suppress
from enum import IntFlag
from math import inf

from pydantic import Field

from hw.device import DeviceSettings, Report, Wait
from hw.errors import DeviceError
from hw.panel.light import Blinker, Pattern
from hw.serial_line import SerialLine
from hw.views import Signal, View

BAUD = 9600
ON, OFF, BUZZER = 0x10, 0x20, 0x08
REPEAT_S = 2.0  # the light never answers, so its state is sent again in case it missed a byte


class Lamps(IntFlag):
    NONE = 0
    RED = 1
    YELLOW = 2
    GREEN = 4
    ALL = RED | YELLOW | GREEN


LAMPS: Mapping[Signal, Pattern[Lamps]] = {  # green only while captions are live
    Signal.DARK: [(Lamps.NONE, inf)],
    Signal.QUIET: [(Lamps.GREEN, 3.8), (Lamps.NONE, 0.2)],
    Signal.EASY: [(Lamps.GREEN, inf)],
    Signal.BRISK: [(Lamps.YELLOW, inf)],
    Signal.TOO_FAST: [(Lamps.RED, 0.3), (Lamps.NONE, 0.3)],
    Signal.PAUSED: [(Lamps.YELLOW, 0.2), (Lamps.NONE, 3.8)],
    Signal.UNHEARD: [(Lamps.YELLOW, 0.6), (Lamps.NONE, 0.6)],
    Signal.ENDING: [(Lamps.GREEN | Lamps.YELLOW, 0.3), (Lamps.GREEN, 1.7)],
    Signal.DOUBT: [(Lamps.ALL, 0.8), (Lamps.GREEN, 0.2), (Lamps.ALL, 0.2), (Lamps.GREEN, 0.4)],
    Signal.HOLDING: [(Lamps.YELLOW, 2.0), (Lamps.NONE, 1.0)],
    Signal.OVERDUE: [(Lamps.YELLOW, 0.3), (Lamps.NONE, 0.3)] * 2 + [(Lamps.YELLOW, 0.3), (Lamps.NONE, 1.0)],
    Signal.FAULT: [
        (Lamps.RED | Lamps.YELLOW, 0.2),
        (Lamps.NONE, 0.2),
        (Lamps.RED | Lamps.YELLOW, 0.2),
        (Lamps.NONE, 1.4),
    ],
}


class TowerSettings(DeviceSettings):
    """Adafruit's USB tower light, as the doctor's light."""

    port: str = Field(min_length=1)
    """Its serial port, best by its name in /dev/serial/by-path/."""

    @property
    def path(self) -> str:
        return self.port

    def open(self, report: Report) -> "TowerLight":
        return TowerLight(SerialLine(self.port, BAUD))


class TowerLight:
    def __init__(self, line: SerialLine) -> None:
        self._line = line
        self._blinker = Blinker(LAMPS)
        self._lit, self._repeat_at = Lamps.NONE, -inf

    def update(self, view: View) -> Wait:
        self._line.read()  # an unplugged port is readable, and fails here
        now = time.monotonic()
        lamps, stays_s = self._blinker.look(view.signal, now)
        if lamps != self._lit or now >= self._repeat_at:
            self._light(lamps)
            self._lit, self._repeat_at = lamps, now + REPEAT_S
        return Wait(min(stays_s, self._repeat_at - now), (self._line.fileno(),))

    def close(self) -> None:
        with suppress(DeviceError):
            self._light(Lamps.NONE)
            time.sleep(self._line.busy_s)  # some adapters drop what they hold when the port closes
        self._line.close()

    def _light(self, lamps: Lamps) -> None:
        self._line.write(bytes([OFF + BUZZER, *((ON if lamp in lamps else OFF) + lamp for lamp in Lamps)]))
