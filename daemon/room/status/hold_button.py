"""Holding, sending and dropping with one button. A press acts only on what the display has been showing."""

from daemon.common.clock import NEVER
from daemon.room.visit.log import Review
from daemon.room.visit.utterance import caption_of
from hw.desk import Block, Edit, Hold, Send, SetHold, Withdraw
from hw.panel.status_picture import COLUMNS, pages_of
from hw.views import Held

GLANCE_S = 0.5  # a tap sooner after a change was meant for what was there before
PRESS_S = 1.0  # and a long press began at least this long ago
ASKED_FOR_S = 15


class HoldButton:
    """The display has the oldest held sentence, a page at a time."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._page, self._block = 0, 0
        self._pages: list[tuple[str, ...]] = []
        self._paged: tuple[Block, int | None] | None = None  # what they were made from
        self._shown: Held | None = None
        self._changed_at = self._block_since = self._asked_at = NEVER

    def is_asked_for(self, now: float) -> bool:
        """Whether a press has brought up held text that something else was hiding."""
        return now - self._asked_at < ASKED_FOR_S

    def show(self, rows: int | None, now: float, *, is_hidden: bool) -> Held | None:
        """`rows` is the room on the smallest display, if there is any."""
        held, block = None, 0
        if self._review.held and not is_hidden:
            sentence = self._review.held[0]
            if self._paged != (source := (sentence.blocks[-1], rows)):
                self._paged, self._pages = (
                    source,
                    pages_of(caption_of(sentence.entries[sentence.shown :]), COLUMNS, rows),
                )
            block, pages = sentence.blocks[-1].id, self._pages
            self._page = min(self._page, len(pages) - 1) if block == self._block else 0
            held = Held(pages[self._page], self._page + 1, len(pages))
        if block != self._block:
            self._block, self._block_since, self._changed_at = block, now, now
        elif held != self._shown:
            self._changed_at = now
        self._shown = held
        return held

    def tap(self, now: float) -> Edit | None:
        review = self._review
        if now - self._changed_at < GLANCE_S:
            return None
        if not review.held:
            live = Hold.DOUBTFUL if review.usual_hold is Hold.DOUBTFUL else Hold.OFF
            return SetHold(live if review.hold is Hold.ALL else Hold.ALL)
        self._changed_at = now
        self._ask_if_hidden(now)
        block = review.held[0].blocks[-1]
        if not self._shown or not self._paged or block != self._paged[0]:
            return None
        if self._shown.page < self._shown.pages:
            self._page += 1
            return None
        self._page = 0
        return Send(block.words[-1].id)

    def hold_down(self, now: float) -> Edit | None:
        review = self._review
        if now - self._block_since < PRESS_S:
            return None
        if not review.held:
            return Withdraw(review.last_shown.id) if review.last_shown else None
        self._ask_if_hidden(now)
        return Withdraw(self._block) if self._shown else None

    def _ask_if_hidden(self, now: float) -> None:
        if not self._shown or self.is_asked_for(now):
            self._asked_at = now
