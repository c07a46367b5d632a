"""Takes connections at a pace and in numbers that leave the room's process free to caption."""

import asyncio
import logging
import socket
import ssl
from collections import Counter, defaultdict
from contextlib import suppress

from aiohttp import web

MOST, MOST_AN_ADDRESS = 64, 16
GAP_S, GAP_AN_ADDRESS_S, GAP_AFTER_REFUSAL_S = 0.015, 0.03, 0.002
REQUEST_S = 10.0  # for the handshake, the one request and its answer
UNACKNOWLEDGED_MS = 10_000  # a tablet that has left the network says nothing
SEND_BUFFER = 32_768  # kept small, since a view that waits in it goes out of date

SILENT = logging.Logger("page", logging.CRITICAL + 1)  # aiohttp's messages can quote a request


class Connection(web.RequestHandler):
    def __init__(self, server: web.Server) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(server, loop=loop, access_log=SILENT, logger=SILENT, lingering_time=0)
        self.lost = asyncio.Event()
        self.deadline = asyncio.timeout(None)

    def connection_lost(self, exc: BaseException | None) -> None:
        super().connection_lost(exc)
        self.lost.set()

    def end_within(self, seconds: float | None) -> None:
        with suppress(RuntimeError):  # it has ended already
            self.deadline.reschedule(None if seconds is None else asyncio.get_running_loop().time() + seconds)


class Connections:
    def __init__(self, server: web.Server, tls: ssl.SSLContext | None) -> None:
        self._server, self._tls = server, tls
        self._open: Counter[str] = Counter()
        self._turn = asyncio.Lock()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def take_from(self, listener: socket.socket) -> None:
        """Accepts connections until it is cancelled."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                with suppress(OSError):
                    client, (address, *_) = await asyncio.get_running_loop().sock_accept(listener)
                    if self._open.total() < MOST and self._open[address] < MOST_AN_ADDRESS:
                        self._open[address] += 1
                        tasks.create_task(self._keep(client, address))
                        continue
                    client.close()
                await asyncio.sleep(GAP_AFTER_REFUSAL_S)

    async def _keep(self, client: socket.socket, address: str) -> None:
        try:
            await self._wait_turn(address)
            with suppress(OSError):  # includes a timeout and a failed handshake
                await self._serve(client)
        finally:
            client.close()
            self._open -= Counter([address])
            if address not in self._open:
                del self._turns[address]

    async def _wait_turn(self, address: str) -> None:
        """An address has one place in the common queue, so a flood waits only behind itself."""
        async with self._turns[address]:
            async with self._turn:
                await asyncio.sleep(GAP_S)
            await asyncio.sleep(GAP_AN_ADDRESS_S - GAP_S)

    async def _serve(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        connection, transport = Connection(self._server), None
        try:
            async with connection.deadline:
                connection.end_within(REQUEST_S)
                transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                    lambda: connection, client, ssl=self._tls
                )
                await connection.lost.wait()
        finally:
            if transport and not connection.lost.is_set():
                transport.abort()
            await asyncio.sleep(0)  # for the transport to let go of the socket
