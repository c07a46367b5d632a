"""Remembers where edits took words out of an utterance, since the visit log keeps no trace of them."""

from collections.abc import Sequence
from itertools import chain

from daemon.protocol.events import MARKS
from daemon.protocol.ids import WordId
from daemon.room.visit.utterance import LogWord

Outline = tuple[WordId | None, ...]  # an utterance's words without its marks, and None for each removal


class Removals:
    def __init__(self) -> None:
        self._outlines: dict[WordId, Outline] = {}  # by word, so that they survive a join of two utterances

    def update(self, words: Sequence[LogWord]) -> set[WordId | None]:
        """Returns the ids of the words that a removal follows, with None for the utterance's start."""
        present = dict.fromkeys(each.id for each in words if not is_mark(each))
        earlier = dict.fromkeys(self._outlines.get(each, ()) for each in present)
        places: set[WordId | None] = set()
        last = None
        for each in chain.from_iterable(earlier):
            if each in present:
                last = each
            else:
                places.add(last)
        outline: list[WordId | None] = [None] if None in places else []
        for each in present:
            outline += [each, None] if each in places else [each]
        self._outlines |= dict.fromkeys(present, tuple(outline))
        return places


def is_mark(word: LogWord) -> bool:
    """Whether the word is a punctuation mark, or was one until it was deleted."""
    return next((text for text in (*reversed(word.edits), word.original_text) if text), "") in MARKS
