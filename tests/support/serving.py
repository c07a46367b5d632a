"""A page served on loopback, and a browser's side of its protocol."""

import asyncio
import json
import socket
import ssl
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict

import aiohttp

from daemon.protocol.commands import Edit, ShowCode
from daemon.room.visit.log import VisitLog
from daemon.room.visit.view import LogFollower, RoomView
from daemon.room.web.server import PageServer
from daemon.settings import PageSettings
from tests.support import said
from tools.cli.page_setup.certificates import PEM, Identity


def log_of(text):
    log = VisitLog()
    log.add_speech(said(text), 0)
    return log


def view_of(log):
    return RoomView(log=LogFollower(log).view(0))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as door:
        return door.getsockname()[1]


class Served:
    def __init__(self, state):
        identity = Identity.made("127.0.0.1", ["room3.example"])
        state.mkdir(parents=True, exist_ok=True)
        (pem := state.parent / "both.pem").write_bytes(identity.chain_pem + identity.key_pem)
        self.trust = ssl.create_default_context(cadata=identity.authority.public_bytes(PEM).decode())
        self.trust.verify_flags |= ssl.VERIFY_X509_STRICT
        self.settings = PageSettings(
            port=free_port(), host_names="room3.example", certificate=pem, key=pem, state_dir=state
        )
        self.reports = []
        self.open()

    def open(self):
        self.log = log_of("Take 14 mg daily .")
        self.device = PageServer(self.settings, self.submit)
        self.device.update(view_of(self.log))

    def submit(self, command, seen):
        """Stands in for the room, with a real log. `reports` gets each command that is not refused."""
        outcome = Future()
        outcome.set_result(self.log.edit(command, 0, seen) if isinstance(command, Edit) else None)
        self.reports += [] if outcome.result() else [command]
        return outcome

    def asking(self, kind, **fields):
        return {"command": {"type": kind, **fields}, "seen": asdict(view_of(self.log).log.seen)}

    @property
    def code(self):
        return [each.code for each in self.reports if isinstance(each, ShowCode)][-1]

    @property
    def requests(self):
        return [each for each in self.reports if not isinstance(each, ShowCode)]

    async def until_it_listens(self):
        for _ in range(200):
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.settings.port)):
                return
            await asyncio.sleep(0.1)

    def browser(self):
        return aiohttp.ClientSession(
            self.settings.path,
            connector=aiohttp.TCPConnector(ssl=self.trust),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers={"Origin": self.settings.path},
        )

    async def pair(self, browser, name="Tablet"):
        assert (await browser.post("/code")).status == 204
        answer = await browser.post("/pair", json={"code": self.code, "name": name})
        assert answer.status == 204
        return answer

    @asynccontextmanager
    async def live(self, name="Tablet"):
        async with self.browser() as browser:
            await self.pair(browser, name)
            async with browser.ws_connect("/live") as live:
                yield live


async def next_of(live, *kinds):
    for _ in range(8):  # a view comes at least every 2 s
        if (message := await live.receive_json(timeout=20))["type"] in kinds:
            return message
    raise AssertionError(f"no {kinds} came")


async def answer_to(live, message):
    await live.send_str(message if isinstance(message, str) else json.dumps(message))
    return await next_of(live, "refused", "done", "offer")


async def close_code(live):
    """The server's own. The client makes `live.close_code` 1006 if its answer comes too late to be sent."""
    for _ in range(12):
        if (message := await live.receive(timeout=20)).type is not aiohttp.WSMsgType.TEXT:
            break
    return message.data if message.type is aiohttp.WSMsgType.CLOSE else live.close_code
