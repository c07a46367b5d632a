"""The visit's words as blocks that the doctor can check."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from daemon.events import MARKS, Event, RecordEnd, Word
from hw.desk import Block, Desk, DeskWord

KEPT_BLOCKS = 40


class Review:
    def __init__(self) -> None:
        self.desk, self._ids, self._is_open = Desk(), count(1), False

    def clear(self) -> None:
        self.desk, self._is_open = Desk(next(self._ids)), False

    def hear(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Word):
                blocks = list(self.desk.blocks[-KEPT_BLOCKS:])
                block = blocks.pop() if self._is_open else Block(next(self._ids), ())
                word = DeskWord(
                    next(self._ids),
                    event.text,
                    event.confidence,
                    bool(event.stake),
                    event.doubtful,
                    event.rivals,
                )
                self.desk = replace(self.desk, blocks=(*blocks, replace(block, words=(*block.words, word))))
                self._is_open = event.text not in MARKS
            elif isinstance(event, RecordEnd):
                self._is_open = False
