"""The room's process: one loop joins the room to its devices, the clock and its two sockets."""

import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from daemon.common.errors import REFUSALS, ConfigError
from daemon.common.process import keep_speech_out_of_tracebacks, reload_on_signal, stop_on_signal
from daemon.common.sockets import LONGEST_MESSAGE, listening_at
from daemon.common.systemd import Watchdog, announce_ready, log, start_logging
from daemon.config import Config, load_config
from daemon.protocol.recogniser import CONTROL_JSON, UPDATE_JSON, RecogniserControl, RoomLink
from daemon.room.archive.file_format import transcripts_folder
from daemon.room.archive.writer import Archive, ArchiveWriter
from daemon.room.control_socket import ControlServer
from daemon.room.devices import Devices, DeviceWorkers
from daemon.room.persisted_state import PersistedHold, PersistedPause, PersistedProfile, PersistedVisit
from daemon.room.room import Room
from hw.device import Control
from models.files import state_home

WAIT_S = 0.15  # longer than the time between updates, so that each wakes the loop only once
HELD_UP_S = 1.0
NO_BUTTON = (
    "the config has no pause button to start captions with; add a [[board]] or a [[keypad]], "
    "or use no mute key and set start_paused = false under [visit]"
)


def main(config: Path, socket_path: Path) -> None:
    keep_speech_out_of_tracebacks()
    stop, wants_reload = stop_on_signal(), reload_on_signal()
    service = RoomService(
        partial(load_config, config), socket_path, state_home(), visit=PersistedVisit.in_descriptor_store()
    )
    announce_ready(f"the room is at {socket_path}")
    service.serve(stop, wants_reload, Watchdog().feed)


def require_pause_button(config: Config) -> None:
    controls = {control for _, settings in config.devices() for control in settings.controls}
    if Control.PAUSE not in controls and (config.visit.start_paused or Control.MUTE_KEY in controls):
        raise ConfigError(NO_BUTTON)


class RoomService:
    """Runs the room. `path` is the recogniser's socket; the control socket and pause file are beside it."""

    def __init__(
        self,
        read_config: Callable[[], Config],
        path: Path,
        state: Path,
        more: Devices = (),
        transcripts: Path | None = None,
        visit: PersistedVisit | None = None,
    ) -> None:
        start_logging()
        self._read_config, self._more = read_config, more
        config, now = read_config(), time.monotonic()
        require_pause_button(config)
        devices = [*config.devices(), *more]
        self._room, self._devices = Room(config, [settings for _, settings in devices], now), DeviceWorkers()
        self._listener = listening_at(path, 0o600)
        self._control_server = ControlServer(
            path.with_name("control"), self._room, self._devices, self._persist
        )
        self._recogniser: socket.socket | None = None
        self._control_sent: RecogniserControl | None = None
        self._pause = PersistedPause(path.with_name("pause"))
        self._profile = PersistedProfile(state / "profile.json")
        self._room.profile = self._profile.name
        if (was_paused := self._pause.recall(now)) is not None:
            self._room.visit.switch(now, is_paused=was_paused, is_muted=self._room.visit.is_muted)
        self._hold, self._visit = PersistedHold(path.with_name("hold")), visit
        snapshot, hold = visit.recall() if visit else None, self._hold
        self._room.resume(snapshot, hold.hold, now, had_held=hold.has_held, was_live=was_paused is False)
        writer = ArchiveWriter(transcripts or state / "transcripts", config.transcripts)
        self._archive = Archive(self._room.transcript, writer, path.with_name("saving"), now)
        self._devices.arrange(devices)

    def serve(
        self,
        stop: threading.Event,
        wants_reload: threading.Event,
        on_progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        last_turn = time.monotonic()
        with closing(self._devices), closing(self._control_server), self._listener, closing(self._archive):
            while not stop.is_set():
                if (now := time.monotonic()) - last_turn > HELD_UP_S:
                    self._room.recover(now)
                last_turn = now
                if wants_reload.is_set():
                    wants_reload.clear()
                    self._reload(now)
                self._turn(now)
                on_progress(self._room.alerts(now).fault or self._room.visit.state)
                # One recogniser is served at a time. A second waits in the backlog, paused.
                watched = [each.fileno() for each in (self._recogniser or self._listener, self._devices)]
                self._control_server.serve(
                    select.select([*watched, *self._control_server.descriptors], [], [], WAIT_S)[0]
                )
            self._hang_up()
        self._profile.close()

    def _turn(self, now: float) -> None:
        self._devices.deliver_input(self._room)
        self._take_updates(now)
        self._persist()  # before anyone is shown what has changed
        self._devices.show(self._room, now)
        self._archive.turn(now)
        self._send_control()

    def _persist(self) -> None:
        self._pause.keep(self._room.visit.is_paused, time.monotonic())
        self._profile.keep(self._room.profile)
        if self._visit:
            self._visit.keep(self._room.snapshot(time.monotonic()))
        self._hold.keep(self._room.log.chosen_hold, has_held=bool(self._room.sentences_held))

    def _reload(self, now: float) -> None:
        try:
            require_pause_button(config := self._read_config())
            devices = [*config.devices(), *self._more]
            self._room.arrange(config, [settings for _, settings in devices], now)
        except REFUSALS as error:
            log.error(f"The room keeps its old config: {error}")
        else:
            self._devices.arrange(devices)
            self._archive.writer.rules = config.transcripts
            log.info("The room has reloaded its config")

    def _take_updates(self, now: float) -> None:
        try:
            if self._recogniser is None:
                self._recogniser, self._control_sent = self._listener.accept()[0], None
                self._recogniser.setblocking(False)
            while message := self._recogniser.recv(LONGEST_MESSAGE):
                self._room.on_update(UPDATE_JSON.validate_json(message), now)
        except BlockingIOError:
            return
        except (ConnectionError, ValueError):  # a ValueError may quote speech, so it is not logged
            pass
        self._hang_up()

    def _send_control(self) -> None:
        if self._recogniser and self._room.recogniser_control != self._control_sent:
            with suppress(OSError):  # a stalled recogniser gets the latest control when it reads again
                self._recogniser.send(CONTROL_JSON.dump_json(self._room.recogniser_control))
                self._control_sent = self._room.recogniser_control

    def _hang_up(self) -> None:
        if self._recogniser:
            self._recogniser.close()
        self._recogniser = None
        self._room.hang_up()


@contextmanager
def room_in_this_process(config: Config, more: Devices = ()) -> Iterator[RoomLink]:
    with TemporaryDirectory(prefix="telecaption-") as folder:
        path, stop = Path(folder) / "room", threading.Event()
        service = RoomService(lambda: config, path, path.parent, more, transcripts_folder())
        thread = threading.Thread(target=service.serve, args=[stop, threading.Event()], name="room")
        thread.start()
        with closing(RoomLink(path)) as link:  # it closes last, or the room would show a fault
            try:
                yield link
            finally:
                stop.set()
                thread.join()
