"""A page served on loopback, and a browser's side of its protocol."""

import asyncio
import json
import socket
import ssl
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

import aiohttp

from daemon.protocol.commands import Request, ShowCode
from daemon.room.visit.log import VisitLog
from daemon.room.visit.view import LogFollower, RoomView
from daemon.room.web.server import PageServer
from daemon.settings import PageSettings
from tests.support import said
from tests.support.consulting import Consultation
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
        self.scene = Consultation().say("Take 14 mg daily .")
        self.device = PageServer(self.settings, self.submit)
        self.device.update(self.scene.view)

    def submit(self, asked):
        """Stands in for the thread of a real room. `reports` gets each command that is not refused."""
        outcome, is_request = Future(), isinstance(asked, Request)
        outcome.set_result(self.scene.room.answer(asked, self.scene.now) if is_request else None)
        self.reports += [] if outcome.result() else [asked.command if is_request else asked]
        if is_request:
            self.device.update(self.scene.tick(seconds=0).view)
        return outcome

    def asking(self, kind, visit=None, **fields):
        seen = {"visit": visit or self.scene.log.visit, "version": self.scene.log.version}
        return {
            "id": uuid4().hex,
            "command": {"type": kind, **fields},
            "seen": seen,
            "at": self.scene.view.at,
        }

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


async def refusal_of(live, message):
    """The reason, whether the server or the room gives it, or None if the request was carried out."""
    await live.send_str(message if isinstance(message, str) else json.dumps(message))
    while (reply := await next_of(live, "refused", "view"))["type"] == "view":
        if isinstance(message, dict) and (answer := reply["answers"]["to"].get(message["id"])):
            return answer["refusal"]
    return reply["message"]


async def answer_to(live, message):
    await live.send_json(message)
    return await next_of(live, "refused", "done", "offer")


async def close_code(live):
    """The server's own. The client makes `live.close_code` 1006 if its answer comes too late to be sent."""
    for _ in range(12):
        if (message := await live.receive(timeout=20)).type is not aiohttp.WSMsgType.TEXT:
            break
    return message.data if message.type is aiohttp.WSMsgType.CLOSE else live.close_code
