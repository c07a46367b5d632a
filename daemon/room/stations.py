"""All the room's devices, and the presses and requests that come from them."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue

from daemon.control.messages import DeviceHealth
from daemon.room.station import Station
from daemon.supervision import Priority, log
from hw.desk import Request
from hw.device import Control, DeviceSettings
from hw.views import View

CLOSING_S = 3.0

Devices = Sequence[tuple[str, DeviceSettings]]  # each with its name in plain words


class Stations:
    def __init__(self) -> None:
        self._stations: dict[DeviceSettings, Station] = {}
        self._healths: dict[DeviceSettings, DeviceHealth] = {}
        self._presses: SimpleQueue[tuple[Control | Request, DeviceSettings]] = SimpleQueue()
        self._pressed = os.eventfd(0, os.EFD_NONBLOCK)

    def fileno(self) -> int:
        """Readable when there are presses."""
        return self._pressed

    @property
    def healths(self) -> tuple[DeviceHealth, ...]:
        return tuple(self._healths.values())

    def arrange(self, devices: Devices) -> None:
        """A device whose settings are unchanged is not disturbed."""
        wanted = {settings: name for name, settings in devices}
        leaving = [self._stations.pop(each) for each in list(self._stations) if each not in wanted]
        for station in leaving:
            station.stop()
            del self._healths[station.settings]
        for settings, name in wanted.items():
            if settings not in self._stations:
                self._stations[settings] = Station(name, settings, partial(self._report, settings), leaving)
                self._healths[settings] = DeviceHealth(name, settings.path, "", bool(settings.layout()))

    def presses(self) -> Iterator[tuple[Control | Request, DeviceSettings]]:
        with suppress(BlockingIOError):
            os.eventfd_read(self._pressed)
        while not self._presses.empty():
            yield self._presses.get()

    def troubles(self, now: float) -> dict[DeviceSettings, str]:
        """In words for the doctor. The journal gets the detail, when it changes."""
        troubles = {settings: station.trouble(now) for settings, station in self._stations.items()}
        for settings, health in self._healths.items():
            if (problem := self._stations[settings].failure or troubles[settings]) != health.problem:
                self._healths[settings] = replace(health, problem=problem)
                priority = Priority.ERROR if problem else Priority.INFO
                log(f"{health.name} at {health.path}: {problem or 'works'}", priority, device=health.path)
        return troubles

    def show(self, views: Mapping[DeviceSettings, View]) -> None:
        for settings, view in views.items():
            self._stations[settings].show(view)

    def close(self) -> None:
        for station in self._stations.values():
            station.stop()
        deadline = time.monotonic() + CLOSING_S
        for station in self._stations.values():
            station.join(deadline)

    def _report(self, device: DeviceSettings, control: Control | Request) -> None:
        self._presses.put((control, device))
        os.eventfd_write(self._pressed, 1)
