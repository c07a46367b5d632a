"""Joins the room to its devices, to the clock and to its two sockets."""

import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from daemon.config import Config
from daemon.control.server import ControlServer
from daemon.errors import REFUSALS, ConfigError
from daemon.link import ORDERS, PULSE, Orders, RoomLink
from daemon.minutes.archive import Archive
from daemon.minutes.clerk import Clerk
from daemon.minutes.records import transcripts_folder
from daemon.room.keeping import KeptPause, KeptProfile
from daemon.room.room import Room
from daemon.room.stations import Devices, Stations
from daemon.sockets import LONGEST_MESSAGE, listening_at
from daemon.supervision import Priority, log
from hw.device import Control

WAIT_S = 0.15  # longer than between pulses, or each would bring a second turn
HELD_UP_S = 1.0
NO_BUTTON = (
    "the config has no pause button to start captions with; add a [[board]] or a [[keypad]], "
    "or use no mute key and set start_paused = false under [visit]"
)


def require_pause_button(config: Config) -> None:
    controls = {control for _, settings in config.devices() for control in settings.controls}
    if Control.PAUSE not in controls and (config.visit.start_paused or Control.MUTE_KEY in controls):
        raise ConfigError(NO_BUTTON)


class RoomService:
    """Recognition's socket is `path`. The control socket and the kept pause lie beside it."""

    def __init__(
        self,
        read_config: Callable[[], Config],
        path: Path,
        state: Path,
        more: Devices = (),
        transcripts: Path | None = None,
    ) -> None:
        self._read_config, self._more = read_config, more
        config, now = read_config(), time.monotonic()
        require_pause_button(config)
        devices = [*config.devices(), *more]
        self._room, self._stations = Room(config, [settings for _, settings in devices], now), Stations()
        self._door = listening_at(path, 0o600)
        self._control = ControlServer(path.with_name("control"), self._room, self._stations, self._keep)
        self._recognition: socket.socket | None = None
        self._orders_sent: Orders | None = None
        self._pause, self._profile = KeptPause(path.with_name("pause")), KeptProfile(state / "profile.json")
        self._room.profile = self._profile.name
        if (was_paused := self._pause.recall(now)) is not None:
            self._room.visit.switch(now, is_paused=was_paused, is_muted=self._room.visit.is_muted)
        archive = Archive(transcripts or state / "transcripts", config.transcripts)
        self._clerk = Clerk(self._room.transcript, archive, path.with_name("saving"), now)
        self._stations.arrange(devices)

    def serve(
        self,
        stop: threading.Event,
        wants_reload: threading.Event,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        last_turn = time.monotonic()
        with closing(self._stations), closing(self._control), self._door, closing(self._clerk):
            while not stop.is_set():
                if (now := time.monotonic()) - last_turn > HELD_UP_S:
                    self._room.recover(now)
                last_turn = now
                if wants_reload.is_set():
                    wants_reload.clear()
                    self._reload(now)
                self._turn(now)
                on_progress(self._room.alerts(now).fault or self._room.visit.state)
                # One recognition at a time: a second waits at the door, paused.
                watched = [each.fileno() for each in (self._recognition or self._door, self._stations)]
                self._control.serve(select.select([*watched, *self._control.descriptors], [], [], WAIT_S)[0])
            self._hang_up()

    def _turn(self, now: float) -> None:
        for control, device in self._stations.presses():
            if isinstance(control, Control):
                self._room.press(control, device, time.monotonic())
            else:
                self._room.ask(control, time.monotonic())
        self._keep()
        self._take_pulses(now)
        self._stations.show(self._room.views(self._stations.troubles(now), now))
        self._clerk.turn(now)
        self._send_orders()

    def _keep(self) -> None:
        self._pause.keep(self._room.visit.is_paused, time.monotonic())
        self._profile.keep(self._room.profile)

    def _reload(self, now: float) -> None:
        try:
            require_pause_button(config := self._read_config())
            devices = [*config.devices(), *self._more]
            self._room.arrange(config, [settings for _, settings in devices], now)
        except REFUSALS as error:
            log(f"The room keeps its old config: {error}", Priority.ERROR)
        else:
            self._stations.arrange(devices)
            self._clerk.archive.rules = config.transcripts
            log("The room has reloaded its config")

    def _take_pulses(self, now: float) -> None:
        try:
            if self._recognition is None:
                self._recognition, self._orders_sent = self._door.accept()[0], None
                self._recognition.setblocking(False)
            while message := self._recognition.recv(LONGEST_MESSAGE):
                self._room.hear(PULSE.validate_json(message), now)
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


@contextmanager
def room_in_this_process(config: Config, more: Devices = ()) -> Iterator[RoomLink]:
    with TemporaryDirectory(prefix="telecaption-") as folder:
        path, stop = Path(folder) / "room", threading.Event()
        service = RoomService(lambda: config, path, path.parent, more, transcripts_folder())
        thread = threading.Thread(target=service.serve, args=[stop, threading.Event()], name="room")
        thread.start()
        with closing(RoomLink(path)) as link:  # the last to close, or the room would show that as a fault
            try:
                yield link
            finally:
                stop.set()
                thread.join()
