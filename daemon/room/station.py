"""Keeps one device open and up to date, on a thread of its own, so that it can hold up no other."""

import os
import select
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress

from hw.device import DeviceSettings, Report
from hw.errors import DeviceError
from hw.views import View

RETRY_S = 2.0
STALLED_S = 3.0  # inside one call
MENDED_S = 1.0  # of work after a failure, before it counts as working


class Station:
    def __init__(
        self, name: str, settings: DeviceSettings, report: Report, replaces: Sequence["Station"]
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

    def _keep_open(self, replaces: list["Station"]) -> None:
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
