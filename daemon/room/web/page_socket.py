"""One paired page's socket: views out, and the doctor's edits in."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic_core import to_json

from daemon.protocol.commands import LONGEST_WORD, Relearn, Replace, Request, Say, Submit
from daemon.room.visit.view import LogView, RoomView
from daemon.room.web import messages
from daemon.room.web.messages import RefusedError, log_fields, view_message
from daemon.room.web.teaching import WordTeacher

REVOKED = 4401
SHORTEST_GAP_S, LONGEST_GAP_S = 0.1, 1.5  # the time between two views
CHECK_S = 0.2  # how often a revoked pairing is looked for
STALLED_S = 5.0
MOST_MESSAGES, WITHIN_S = 40, 4.0

PAIRING = "A pairing code is on the room's display"


class LatestView:
    """The current view, which is all of a visit that the server holds."""

    def __init__(self) -> None:
        self.watchers: set[asyncio.Event] = set()
        self._state = view_message(RoomView()), LogView()
        self._text = self._code = ""

    def conceal(self, code: str) -> None:
        """Hides a pairing code from the pages. The room's message holds it, and a page may be elsewhere."""
        self._code = code

    def take(self, view: RoomView) -> bool:
        """Stores a view, and returns whether a page would change. The device's thread calls this."""
        if self._code and self._code in view.status.message.replace(" ", ""):
            view = replace(view, status=replace(view.status, message=PAIRING))
        message = view_message(view)
        is_new = (message, view.log) != self._state
        if is_new:
            self._state = message, view.log
        return is_new

    def announce(self) -> None:
        self._text = ""
        for watcher in self.watchers:
            watcher.set()

    @property
    def recognised(self) -> set[str]:
        """The words that the recogniser has lately written, which it needs no teaching for."""
        spoken = (each for each in self._state[1].utterances if not each.is_typed)
        return {part.lower() for each in spoken for word in each.words for part in word.original_text.split()}

    @property
    def text(self) -> str:
        """The view as JSON, encoded on demand and once for all pages."""
        message, log = self._state
        self._text = self._text or to_json(message | {"log": log_fields(log)}).decode()
        return self._text


@dataclass(frozen=True)
class PageSocket:
    socket: web.WebSocketResponse
    latest: LatestView
    teacher: WordTeacher
    submit: Submit
    is_paired: Callable[[], bool]

    async def run(self) -> int:
        """Serves the socket, and returns the code to close it with."""
        tasks = [asyncio.create_task(each) for each in (self._send_views(), self._take_messages())]
        try:
            return await next(asyncio.as_completed(tasks))
        except (ConnectionError, TimeoutError):
            return WSCloseCode.GOING_AWAY
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _send_views(self) -> int:
        """A slow page skips views, so none is queued."""
        changed, sent_at = asyncio.Event(), -inf
        self.latest.watchers.add(changed)
        try:
            while self.is_paired():
                if changed.is_set() or time.monotonic() - sent_at > LONGEST_GAP_S:
                    changed.clear()
                    async with asyncio.timeout(STALLED_S):
                        await self.socket.send_str(self.latest.text)
                    sent_at = time.monotonic()
                    await asyncio.sleep(SHORTEST_GAP_S)
                with suppress(TimeoutError):
                    async with asyncio.timeout(CHECK_S):
                        await changed.wait()
            return REVOKED
        finally:
            self.latest.watchers.discard(changed)

    async def _take_messages(self) -> int:
        arrivals = deque([-inf] * MOST_MESSAGES, MOST_MESSAGES)
        async for frame in self.socket:
            if not self.is_paired():
                return REVOKED
            if (now := time.monotonic()) - arrivals[0] < WITHIN_S:
                await self._tell(
                    "refused", id="", message="That was too much at once. Check the last change."
                )
                return WSCloseCode.POLICY_VIOLATION
            arrivals.append(now)
            if frame.type is WSMsgType.PING:
                await self.socket.pong(frame.data)
            elif frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                await self._take(frame.data)
        return WSCloseCode.OK

    async def _take(self, data: str | bytes) -> None:
        """The room's answer comes in a view. Only what never reaches the room is answered here."""
        request = ""
        try:
            message = messages.parsed(messages.CommandMessage, data)
            request, command = message.id, message.command
            if isinstance(command, messages.Learn):
                await self._learn(command, request)
            else:
                await self._edit(Request(message.id, command, message.seen, message.at))
        except RefusedError as refusal:
            await self._tell("refused", id=request, message=str(refusal))

    async def _edit(self, request: Request) -> None:
        command, recognised = request.command, self.latest.recognised
        typed = messages.one_line(command.text) if isinstance(command, Replace | Say) else ""
        # Shielded, so that a page that leaves at once still has its edit made.
        if not await asyncio.shield(asyncio.wrap_future(self.submit(request))) and typed:
            is_correction = isinstance(command, Replace)
            offers = await asyncio.to_thread(
                self.teacher.offers, typed, recognised, is_correction=is_correction
            )
            for word, word_class in offers:
                await self._tell("offer", text=word, word_class=word_class)

    async def _learn(self, command: messages.Learn, request: str) -> None:
        word = messages.one_line(command.text, LONGEST_WORD)
        written = await asyncio.to_thread(self.teacher.add, word, command.word_class)
        self.submit(Relearn())
        stored = f"{written} is now stored in the clinic's word list, until the technician removes it."
        await self._tell("done", id=request, message=stored)

    async def _tell(self, kind: str, **fields: str) -> None:
        async with asyncio.timeout(STALLED_S):
            await self.socket.send_json({"type": kind, **fields})
