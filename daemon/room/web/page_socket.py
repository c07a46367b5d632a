"""One paired page's socket: views out, and the doctor's edits in."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from aiohttp import WSCloseCode, WSMsgType, web

from daemon.room.web import messages
from daemon.room.web.latest import LatestView
from daemon.room.web.refusal import RefusedError
from daemon.room.web.teaching import WordTeacher
from hw.desk import Edit, Relearn, Replace, Say, Send, SetHold, SetTranscript, Withdraw
from hw.device import Report

REVOKED = 4401
SHORTEST_GAP_S, LONGEST_GAP_S = 0.1, 1.5  # between views
CHECK_S = 0.2  # for a revocation
STALLED_S = 5.0
MOST_MESSAGES, WITHIN_S = 40, 4.0


@dataclass(frozen=True)
class PageSocket:
    socket: web.WebSocketResponse
    latest: LatestView
    learning: WordTeacher
    report: Report
    is_paired: Callable[[], bool]

    async def run(self) -> int:
        """Returns the code to close with."""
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
                await self._tell("refused", message="That was too much at once. Check the last change.")
                return WSCloseCode.POLICY_VIOLATION
            arrivals.append(now)
            if frame.type is WSMsgType.PING:
                await self.socket.pong(frame.data)
            elif frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                try:
                    await self._act_on(messages.parsed(messages.LIVE, frame.data))
                except RefusedError as refusal:
                    await self._tell("refused", message=str(refusal))
        return WSCloseCode.OK

    async def _act_on(self, message: messages.LiveMessage) -> None:
        if isinstance(message, messages.LearnMessage):
            written = await asyncio.to_thread(self.learning.add, message.text, message.word_class)
            self.report(Relearn())
            stored = f"{written} is now stored in the clinic's word list, until the technician removes it."
            await self._tell("done", message=stored)
            return
        self.report(edit := self._edit_of(message))
        if isinstance(edit, Replace | Say) and (
            word := await asyncio.to_thread(self.learning.offer, edit.text)
        ):
            await self._tell("offer", text=word)

    def _edit_of(self, message: messages.LiveMessage) -> Edit | SetTranscript:
        desk = self.latest.view.desk
        match message:
            case messages.ReplaceMessage(word=word, text=text):
                if any(each.id == word for block in desk.blocks for each in block.words):
                    return Replace(word, text)
                raise RefusedError("That word can no longer be changed. Type a line instead.")
            case messages.SayMessage(visit=visit, text=text):
                if visit == desk.visit:
                    return Say(text)
                raise RefusedError("That line was for an earlier visit, so it was not sent.")
            case messages.WithdrawMessage(block=block_id):
                if any(each.id == block_id for each in desk.blocks):
                    return Withdraw(block_id)
                raise RefusedError("That line can no longer be withdrawn. Type a line instead.")
            case messages.SendMessage(through_word=word):
                return Send(word)
            case messages.HoldMessage(hold=hold):
                return SetHold(hold)
            case messages.TranscriptMessage(visit=visit, on=is_on):
                if visit == desk.visit:
                    return SetTranscript(visit, is_on)
                raise RefusedError("That was for an earlier visit, so nothing has changed.")
        raise RefusedError(messages.MALFORMED)

    async def _tell(self, kind: str, **fields: str) -> None:
        async with asyncio.timeout(STALLED_S):
            await self.socket.send_json({"type": kind, **fields})
