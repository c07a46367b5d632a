"""Holding, sending and dropping with one button. A press acts only on what the display has been showing."""

from daemon.common.clock import NEVER
from daemon.protocol.commands import Edit, Hold, Send, SetHold, Withdraw
from daemon.room.visit.utterance import Block, caption_of
from daemon.room.visit.view import LogView
from hw.panel.status_picture import COLUMNS, pages_of
from hw.views import Held

GLANCE_S = 0.5  # a tap sooner after a change was meant for what was there before
PRESS_S = 1.0  # a long press began at least this long ago
ASKED_FOR_S = 15


class HoldButton:
    """Pages through the oldest held block on the display, and turns presses into edits."""

    def __init__(self) -> None:
        self._block: Block | None = None  # the block on the display
        self._rows: int | None = None
        self._pages: list[tuple[str, ...]] = []
        self._page = 0
        self._shown: Held | None = None
        self._changed_at = self._block_since = self._asked_at = NEVER

    def is_asked_for(self, now: float) -> bool:
        """Whether a press has brought up held text that something else was hiding."""
        return now - self._asked_at < ASKED_FOR_S

    def show(self, log: LogView, rows: int | None, now: float, *, is_hidden: bool) -> Held | None:
        """Returns the page to display. `rows` is how many fit on the smallest display, if there is one."""
        block = log.held[0].blocks[-1] if log.held and not is_hidden else None
        if block and (block, rows) != (self._block, self._rows):
            self._pages = pages_of(caption_of(block.words), COLUMNS, rows)
        is_new = (block and block.words[0].id) != (self._block and self._block.words[0].id)
        self._page = 0 if is_new or not block else min(self._page, len(self._pages) - 1)
        held = Held(self._pages[self._page], self._page + 1, len(self._pages)) if block else None
        if is_new:
            self._block_since = now
        if is_new or held != self._shown:
            self._changed_at = now
        self._block, self._rows, self._shown = block, rows, held
        return held

    def tap(self, log: LogView, usual_hold: Hold, now: float) -> Edit | None:
        if now - self._changed_at < GLANCE_S:
            return None
        if not log.held:
            live = Hold.DOUBTFUL if usual_hold is Hold.DOUBTFUL else Hold.OFF
            return SetHold(live if log.hold is Hold.ALL else Hold.ALL)
        self._changed_at = now
        self._ask_if_hidden(now)
        if (block := log.held[0].blocks[-1]) != self._block:
            return None
        self._page = (self._page + 1) % len(self._pages)
        return None if self._page else Send(block.words[-1].id)

    def hold_down(self, log: LogView, now: float) -> Edit | None:
        if now - self._block_since < PRESS_S:
            return None
        if not log.held:  # a cough or a gap after a wrong dose must not be withdrawn in its place
            return next(
                (Withdraw(each.id) for each in reversed(log.utterances) if each.has_shown_words), None
            )
        self._ask_if_hidden(now)
        return Withdraw(self._block.utterance) if self._block else None

    def _ask_if_hidden(self, now: float) -> None:
        if not self._shown or self.is_asked_for(now):
            self._asked_at = now
