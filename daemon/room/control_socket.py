"""The room's end of the control socket."""

import socket
import struct
import time
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path

from daemon.common.sockets import LONGEST_MESSAGE, listening_at
from daemon.common.systemd import NOTICE, fields, log
from daemon.protocol.control import REPLY, REQUEST, BoxStatus, ControlRefusal, ControlRequest
from daemon.room.devices import DeviceWorkers
from daemon.room.room import Room, TechnicianTest
from hw.device import Control
from hw.views import Signal

IS_LIVE = "captions are live; if no patient is on the call, run telecaption pause first"
MOST_CLIENTS = 16
CREDENTIALS = struct.Struct("iII")  # process, user and group


class ControlServer:
    """Answers clients. `persist` runs before each reply, so that a confirmed pause outlasts a crash."""

    def __init__(self, path: Path, room: Room, devices: DeviceWorkers, persist: Callable[[], None]) -> None:
        self._persist = persist
        self._listener, self._room, self._devices = listening_at(path, 0o660), room, devices
        self._clients: dict[socket.socket, set[str]] = {}  # each client, with the actions that it has used
        self._tester: socket.socket | None = None

    @property
    def descriptors(self) -> list[int]:
        return [each.fileno() for each in (self._listener, *self._clients)]

    def serve(self, readable: Container[int]) -> None:
        for client in [each for each in self._clients if each.fileno() in readable]:
            try:
                request = REQUEST.validate_json(client.recv(LONGEST_MESSAGE))
                client.send(REPLY.dump_json(self._answer(request, client)))
            except (OSError, ValueError):  # the client has left, is stalled, or is of another release
                self._dismiss(client)
        if self._listener.fileno() in readable:
            with suppress(OSError):
                self._admit(self._listener.accept()[0])

    def close(self) -> None:
        for each in (self._listener, *self._clients):
            each.close()

    def _admit(self, client: socket.socket) -> None:
        client.setblocking(False)
        self._clients[client] = set()
        if len(self._clients) > MOST_CLIENTS:
            self._dismiss(client)

    def _dismiss(self, client: socket.socket) -> None:
        if client is self._tester:
            self._room.test, self._tester = None, None
        del self._clients[client]
        client.close()

    def _answer(self, request: ControlRequest, client: socket.socket) -> BoxStatus | ControlRefusal:
        room, now = self._room, time.monotonic()
        match request.action:
            case "pause" | "resume":
                if room.visit.is_paused != (request.action == "pause"):
                    room.press(Control.PAUSE, None, now)
            case "new-visit":
                room.press(Control.NEW_VISIT, None, now)
            case "profile" if not room.recogniser.has_listed_profiles:
                return ControlRefusal("recognition has not started yet; try again in a moment")
            case "profile":
                name, known = request.text.strip().casefold(), room.recogniser.health.profiles
                if name not in ("", *known):
                    return ControlRefusal(
                        f"there is no profile {name!r}; the box has {', '.join(known) or 'none'}"
                    )
                room.choose_profile(name, now)
            case "test":
                if not room.visit.is_paused or self._tester not in (None, client):
                    return ControlRefusal("another test is running" if room.visit.is_paused else IS_LIVE)
                room.test = TechnicianTest(request.text, request.signal or Signal.PAUSED)
                self._tester = client
        self._persist()
        self._note(request.action, client)
        alerts = room.alerts(now)
        status = room.status(alerts, now)
        return BoxStatus(
            room.visit.state,
            alerts.fault,
            alerts.warning or room.recogniser.health.problem,
            status.speaker.lower(),
            room.recogniser.sound(now)[1],
            status.words_a_minute,
            room.recogniser.health,
            self._devices.healths,
            status.caption if request.action == "words" else "",
            room.sentences_held,
        )

    def _note(self, action: str, client: socket.socket) -> None:
        if action != "status" and action not in self._clients[client]:
            self._clients[client].add(action)
            process, user, _ = CREDENTIALS.unpack(
                client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size)
            )
            did = "is reading the captions" if action == "words" else f"asked for {action}"
            log.log(
                NOTICE, f"User {user} {did}, in process {process}", extra=fields(action=action, user=user)
            )
