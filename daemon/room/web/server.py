"""The page as a device. It serves on a thread of its own, so an update only hands over the view."""

import asyncio
import socket
import ssl
import threading
import time
from contextlib import suppress
from os import strerror

from aiohttp import web

from daemon.protocol.commands import Submit
from daemon.room.visit.view import RoomView
from daemon.room.web.connections import Connections
from daemon.room.web.page_socket import LatestView
from daemon.room.web.site import Site
from daemon.settings import PageSettings
from hw.device import Wait
from hw.errors import DeviceError

CLOSING_S = 0.9
EXPIRY_CHECK_S = 1.0


class PageServer:
    def __init__(self, settings: PageSettings, submit: Submit) -> None:
        self._latest = LatestView()
        self._site = Site(settings, self._latest, submit)
        self._tls = tls_context(settings)
        self._listener = _listening(settings)
        self._stop = asyncio.Event()
        self._runner = asyncio.Runner(debug=False, loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._loop.set_exception_handler(lambda *_: None)  # asyncio would print what a client sent
        self._thread = threading.Thread(target=self._run, name="page server", daemon=True)

    def update(self, view: RoomView) -> Wait:
        if self._latest.take(view):
            with suppress(RuntimeError):  # the loop has closed, which is reported below
                self._loop.call_soon_threadsafe(self._latest.announce)
        if self._thread.ident is None:  # only now, so that no page sees a blank visit first
            self._thread.start()
        elif not self._thread.is_alive():
            raise DeviceError("its server has stopped")
        return Wait()

    def close(self) -> None:
        if self._thread.is_alive():
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(CLOSING_S)
        else:
            self._runner.close()
        self._listener.close()

    def _run(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        runner = web.AppRunner(self._site.application(), shutdown_timeout=0.1)
        await runner.setup()
        assert runner.server
        try:
            async with asyncio.TaskGroup() as tasks:
                taking = tasks.create_task(Connections(runner.server, self._tls).take_from(self._listener))
                while not self._stop.is_set():
                    self._site.codes.expire(time.monotonic())
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._stop.wait(), EXPIRY_CHECK_S)
                taking.cancel()
        finally:
            self._site.codes.withdraw()
            await runner.cleanup()


def tls_context(settings: PageSettings) -> ssl.SSLContext | None:
    if settings.certificate is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)  # 1.2 or later
    context.options |= ssl.OP_NO_RENEGOTIATION
    try:
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except OSError as error:
        raise DeviceError(
            f"cannot use {settings.certificate} with {settings.key}: {error.strerror}"
        ) from None
    return context


def _listening(settings: PageSettings) -> socket.socket:
    """At boot the address may not be up yet. The room then tries again, as for an unplugged device."""
    family = socket.AF_INET6 if ":" in settings.address else socket.AF_INET
    try:
        listener = socket.create_server((settings.address, settings.port), family=family)
    except OSError as error:
        raise DeviceError(
            f"cannot listen: {strerror(error.errno or 0)}. Check the box's address, and `page enable` it"
        ) from None
    listener.setblocking(False)
    return listener
