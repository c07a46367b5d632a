"""Runs each of the room's devices on a thread, and queues the presses and commands that come from them."""

import logging
import os
import select
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import Protocol

from daemon.common.systemd import fields, log
from daemon.protocol.commands import Refusal, Relearn, Request, ShowCode
from daemon.protocol.control import DeviceHealth
from daemon.room.room import Room
from daemon.room.visit.view import RoomView
from daemon.settings import PageSettings
from hw.device import Control, DeviceSettings, Wait
from hw.errors import DeviceError

CLOSING_S = 3.0

Devices = Sequence[tuple[str, DeviceSettings]]  # each with its name in plain words

RETRY_S = 2.0
STALLED_S = 3.0  # a device is stalled if one call takes this long
MENDED_S = 1.0  # a failed device must work this long before its failure is cleared


class RoomDevice(Protocol):
    """A device of `hw`, or the doctor's page, which needs the whole of the view."""

    def update(self, view: RoomView) -> Wait: ...

    def close(self) -> None: ...


class DeviceWorker:
    """Keeps one device open and up to date, on a thread of its own, so that it can hold up no other."""

    def __init__(
        self,
        name: str,
        settings: DeviceSettings,
        open_device: Callable[[], RoomDevice],
        replaces: Sequence["DeviceWorker"],
    ) -> None:
        self.name, self.settings, self._open = name, settings, open_device
        self.failure = ""  # the last error, in words for the technician
        self._trouble = ""
        self._view = RoomView()
        self._busy_since: float | None = None
        self._wake, self._stop = os.eventfd(0, os.EFD_NONBLOCK), threading.Event()
        self._thread = threading.Thread(target=self._keep_open, args=[list(replaces)], name=name, daemon=True)
        self._thread.start()

    def show(self, view: RoomView) -> None:
        """Replaces any view that the device has not taken yet."""
        if view != self._view:
            self._view = view
            os.eventfd_write(self._wake, 1)

    def trouble(self, now: float) -> str:
        """What is wrong with the device, in words for the doctor, or "" if it works."""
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
        while replaces:  # the workers that this one replaces may still hold its port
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
        with closing(self._open()) as device:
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
        self._workers: dict[DeviceSettings, DeviceWorker] = {}
        self._healths: dict[DeviceSettings, DeviceHealth] = {}
        self._input: SimpleQueue[Callable[[Room], None]] = SimpleQueue()
        self._has_input = os.eventfd(0, os.EFD_NONBLOCK)

    def fileno(self) -> int:
        """A descriptor that is readable when there is input to deliver."""
        return self._has_input

    @property
    def healths(self) -> tuple[DeviceHealth, ...]:
        return tuple(self._healths.values())

    def arrange(self, devices: Devices) -> None:
        """Starts and stops workers to match `devices`. One whose settings are unchanged is not disturbed."""
        wanted = {settings: name for name, settings in devices}
        leaving = [self._workers.pop(each) for each in list(self._workers) if each not in wanted]
        for worker in leaving:
            worker.stop()
            del self._healths[worker.settings]
        for settings, name in wanted.items():
            if settings not in self._workers:
                self._workers[settings] = DeviceWorker(name, settings, partial(self._open, settings), leaving)
                self._healths[settings] = DeviceHealth(name, settings.path, "", bool(settings.layout()))

    def deliver_input(self, room: Room) -> None:
        """Gives the room each press and command that has come, in order."""
        with suppress(BlockingIOError):
            os.eventfd_read(self._has_input)
        while not self._input.empty():
            self._input.get()(room)

    def _troubles(self, now: float) -> dict[DeviceSettings, str]:
        """Each device's fault, in words for the doctor. The journal gets the detail when it changes."""
        troubles = {settings: worker.trouble(now) for settings, worker in self._workers.items()}
        for settings, health in self._healths.items():
            if (problem := self._workers[settings].failure or troubles[settings]) != health.problem:
                self._healths[settings] = replace(health, problem=problem)
                priority = logging.ERROR if problem else logging.INFO
                log.log(
                    priority,
                    f"{health.name} at {health.path}: {problem or 'works'}",
                    extra=fields(device=health.path),
                )
        return troubles

    def show(self, room: Room, now: float) -> None:
        for settings, view in room.views(self._troubles(now), now).items():
            self._workers[settings].show(view)

    def close(self) -> None:
        for worker in self._workers.values():
            worker.stop()
        deadline = time.monotonic() + CLOSING_S
        for worker in self._workers.values():
            worker.join(deadline)

    def _open(self, settings: DeviceSettings) -> RoomDevice:
        if isinstance(settings, PageSettings):
            from daemon.room.web.server import PageServer  # a room with no page does without aiohttp

            return PageServer(settings, self._submit)
        return settings.open(partial(self._report, settings))

    def _report(self, device: DeviceSettings, control: Control) -> None:
        self._queue(lambda room: room.press(control, device, time.monotonic()))

    def _submit(self, asked: Request | ShowCode | Relearn) -> Future[Refusal | None]:
        outcome: Future[Refusal | None] = Future()

        def deliver(room: Room) -> None:
            now = time.monotonic()
            outcome.set_result(
                room.answer(asked, now) if isinstance(asked, Request) else room.ask(asked, now)
            )

        self._queue(deliver)
        return outcome

    def _queue(self, action: Callable[[Room], None]) -> None:
        self._input.put(action)
        os.eventfd_write(self._has_input, 1)
