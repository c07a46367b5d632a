"""All the room's devices, and the presses and requests that come from them."""

import os
import select
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue

from daemon.common.systemd import Priority, log
from daemon.protocol.control import DeviceHealth
from hw.desk import Request
from hw.device import Control, DeviceSettings, Report
from hw.errors import DeviceError
from hw.views import View

CLOSING_S = 3.0

Devices = Sequence[tuple[str, DeviceSettings]]  # each with its name in plain words

RETRY_S = 2.0
STALLED_S = 3.0  # inside one call
MENDED_S = 1.0  # of work after a failure, before it counts as working


class DeviceWorker:
    def __init__(
        self, name: str, settings: DeviceSettings, report: Report, replaces: Sequence["DeviceWorker"]
    ) -> None:
        self.name, self.settings, self._report = name, settings, report
        self.failure = ""  # for the technician
        self._trouble = ""
        self._view = View()
        self._busy_since: float | None = None
        self._wake, self._stop = os.eventfd(0, os.EFD_NONBLOCK), threading.Event()
        self._thread = threading.Thread(target=self._keep_open, args=[list(replaces)], name=name, daemon=True)
        self._thread.start()

    def show(self, view: View) -> None:
        """Replaces any view that the device has not taken yet."""
        if view != self._view:
            self._view = view
            os.eventfd_write(self._wake, 1)

    def trouble(self, now: float) -> str:
        """For the doctor, or "" if it works."""
        is_stalled = now - (self._busy_since or now) > STALLED_S
        return f"Check the {self.name}" if self.failure or is_stalled else self._trouble

    def stop(self) -> None:
        self._stop.set()
        os.eventfd_write(self._wake, 1)

    def join(self, deadline: float) -> None:
        self._thread.join(max(0.0, deadline - time.monotonic()))

    def __del__(self) -> None:
        os.close(self._wake)

    def _keep_open(self, replaces: list["DeviceWorker"]) -> None:
        deadline = time.monotonic() + STALLED_S
        while replaces:  # they may hold the same port
            replaces.pop().join(deadline)
        while not self._stop.is_set():
            try:
                self._serve()
            except (DeviceError, OSError) as error:
                self.failure = str(error)
            except Exception as error:  # noqa: BLE001 - its message could hold speech, so only its kind is kept
                self.failure = f"failed with {type(error).__name__}"
            self._busy_since = None
            self._stop.wait(RETRY_S)

    def _serve(self) -> None:
        self._busy_since = time.monotonic()
        with closing(self.settings.open(self._report)) as device:
            works_at = time.monotonic() + MENDED_S
            while not self._stop.is_set():
                self._busy_since = time.monotonic()
                wait = device.update(self._view)
                self._busy_since, self._trouble = None, wait.trouble
                if time.monotonic() >= works_at and not wait.trouble:
                    self.failure = ""
                select.select([self._wake, *wait.readable], [], [], max(0.0, wait.seconds))
                with suppress(BlockingIOError):
                    os.eventfd_read(self._wake)


class DeviceWorkers:
    def __init__(self) -> None:
        self._devices: dict[DeviceSettings, DeviceWorker] = {}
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
        leaving = [self._devices.pop(each) for each in list(self._devices) if each not in wanted]
        for station in leaving:
            station.stop()
            del self._healths[station.settings]
        for settings, name in wanted.items():
            if settings not in self._devices:
                self._devices[settings] = DeviceWorker(
                    name, settings, partial(self._report, settings), leaving
                )
                self._healths[settings] = DeviceHealth(name, settings.path, "", bool(settings.layout()))

    def presses(self) -> Iterator[tuple[Control | Request, DeviceSettings]]:
        with suppress(BlockingIOError):
            os.eventfd_read(self._pressed)
        while not self._presses.empty():
            yield self._presses.get()

    def troubles(self, now: float) -> dict[DeviceSettings, str]:
        """In words for the doctor. The journal gets the detail, when it changes."""
        troubles = {settings: station.trouble(now) for settings, station in self._devices.items()}
        for settings, health in self._healths.items():
            if (problem := self._devices[settings].failure or troubles[settings]) != health.problem:
                self._healths[settings] = replace(health, problem=problem)
                priority = Priority.ERROR if problem else Priority.INFO
                log(f"{health.name} at {health.path}: {problem or 'works'}", priority, device=health.path)
        return troubles

    def show(self, views: Mapping[DeviceSettings, View]) -> None:
        for settings, view in views.items():
            self._devices[settings].show(view)

    def close(self) -> None:
        for station in self._devices.values():
            station.stop()
        deadline = time.monotonic() + CLOSING_S
        for station in self._devices.values():
            station.join(deadline)

    def _report(self, device: DeviceSettings, control: Control | Request) -> None:
        self._presses.put((control, device))
        os.eventfd_write(self._pressed, 1)
