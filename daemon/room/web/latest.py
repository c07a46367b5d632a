"""The current view, which is all of a visit that the server holds."""

import asyncio
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from daemon.room.web.messages import view_message
from hw.views import View

PAIRING = "A pairing code is on the room's display"


class LatestView:
    def __init__(self) -> None:
        self.view = View()
        self.watchers: set[asyncio.Event] = set()
        self._message: dict[str, Any] = view_message(self.view)
        self._text = self._code = ""

    def conceal(self, code: str) -> None:
        """The room shows a pairing code as a message, which must not reach a page that is elsewhere."""
        self._code = code

    def take(self, view: View) -> bool:
        """Whether a page would show it differently. The room's thread calls it."""
        if self._code and self._code in view.status.message.replace(" ", ""):
            view = replace(view, status=replace(view.status, message=PAIRING))
        message = view_message(view)
        is_new = message != self._message
        self.view = view
        if is_new:
            self._message = message
        return is_new

    def announce(self) -> None:
        self._text = ""
        for watcher in self.watchers:
            watcher.set()

    @property
    def text(self) -> str:
        """Encoded once for all pages, and not at all if there is none."""
        self._text = self._text or to_json(self._message).decode()
        return self._text
