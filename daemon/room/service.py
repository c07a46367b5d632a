"""Joins the room to its devices, to the clock and to recognition's socket."""

import os
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

from daemon.config import Config
from daemon.errors import ConfigError
from daemon.link import LONGEST_MESSAGE, ORDERS, PULSE, Orders, RoomLink, new_socket
from daemon.room.captions import TICK_S
from daemon.room.room import Room
from daemon.room.station import Station
from hw.device import Control, DeviceSettings
from hw.errors import DeviceError

CLOSING_S = 3.0
HELD_UP_S = 1.0
NO_BUTTON = (
    "the config has no pause button to start captions with; add a [[board]] or a [[keypad]], "
    "or use no mute key and set start_paused = false under [visit]"
)

Devices = Sequence[tuple[str, DeviceSettings]]
Log = Callable[[str], None]  # takes a line about a device, and never speech


class RoomService:
    def __init__(self, config: Config, path: Path, log: Log, more_devices: Devices = ()) -> None:
        devices = [*config.devices(), *more_devices]
        controls = {control for _, settings in devices for control in settings.controls}
        if Control.PAUSE not in controls and (config.visit.start_paused or Control.MUTE_KEY in controls):
            raise ConfigError(NO_BUTTON)
        self._room = Room(config, [settings for _, settings in devices], time.monotonic())
        self._log = log
        self._door = _listening_at(path)
        self._recognition: socket.socket | None = None
        self._orders_sent: Orders | None = None
        self._presses: SimpleQueue[tuple[Control, int]] = SimpleQueue()
        self._wake = os.eventfd(0, os.EFD_NONBLOCK)
        self._stations = [Station(*device, partial(self._report, n)) for n, device in enumerate(devices)]
        self._logged = [""] * len(devices)

    def serve(self, stop: threading.Event) -> None:
        last_turn = time.monotonic()
        try:
            while not stop.is_set():
                if (now := time.monotonic()) - last_turn > HELD_UP_S:
                    self._room.recover(now)
                last_turn = now
                self._take_presses()
                self._take_pulses()
                self._show()
                self._send_orders()
                # One recognition at a time: a second waits at the door, paused.
                select.select([(self._recognition or self._door).fileno(), self._wake], [], [], TICK_S)
        finally:
            self._close()

    def _report(self, device: int, control: Control) -> None:
        self._presses.put((control, device))
        os.eventfd_write(self._wake, 1)

    def _take_presses(self) -> None:
        with suppress(BlockingIOError):
            os.eventfd_read(self._wake)
        while not self._presses.empty():
            self._room.press(*self._presses.get(), time.monotonic())

    def _take_pulses(self) -> None:
        try:
            if self._recognition is None:
                self._recognition, self._orders_sent = self._door.accept()[0], None
                self._recognition.setblocking(False)
            while message := self._recognition.recv(LONGEST_MESSAGE):
                self._room.hear(PULSE.validate_json(message), time.monotonic())
        except BlockingIOError:
            return
        except (ConnectionError, ValueError):  # the second is another release's message, and may quote speech
            pass
        self._hang_up()

    def _send_orders(self) -> None:
        if self._recognition and self._room.orders != self._orders_sent:
            with suppress(OSError):  # if it is only stalled, it gets the latest orders when it reads again
                self._recognition.send(ORDERS.dump_json(self._room.orders))
                self._orders_sent = self._room.orders

    def _hang_up(self) -> None:
        if self._recognition:
            self._recognition.close()
        self._recognition = None
        self._room.hang_up()

    def _show(self) -> None:
        now = time.monotonic()
        troubles = [station.trouble(now) for station in self._stations]
        for n, (station, view) in enumerate(
            zip(self._stations, self._room.views(troubles, now), strict=True)
        ):
            station.show(view)
            if (detail := station.failure or troubles[n]) != self._logged[n]:
                self._logged[n] = detail
                self._log(f"{station.name} at {station.settings.path}: {detail or 'works'}")

    def _close(self) -> None:
        self._hang_up()
        self._door.close()
        for station in self._stations:
            station.stop()
        deadline = time.monotonic() + CLOSING_S
        for station in self._stations:
            station.join(deadline)


def _listening_at(path: Path) -> socket.socket:
    if path.is_socket():
        with new_socket() as probe:
            if probe.connect_ex(str(path)) == 0:
                raise DeviceError(f"another room is running at {path}")
        path.unlink()
    door = new_socket()
    os.fchmod(door.fileno(), 0o600)  # speech passes through it
    try:
        door.bind(str(path))
    except OSError as error:
        raise DeviceError(f"cannot make the socket {path}: {error.strerror or error}") from None
    door.listen()
    return door


@contextmanager
def room_in_this_process(config: Config, log: Log, more_devices: Devices = ()) -> Iterator[RoomLink]:
    with TemporaryDirectory(prefix="telecaption-") as folder:
        path, stop = Path(folder) / "room", threading.Event()
        service = RoomService(config, path, log, more_devices)
        thread = threading.Thread(target=service.serve, args=[stop], name="room")
        thread.start()
        try:
            with closing(RoomLink(path)) as link:
                yield link
        finally:
            stop.set()
            thread.join()
