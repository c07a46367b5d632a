"""Marks each stretch of speech that gives no words, so that the patient does not take it for silence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto


class FrameUse(IntEnum):
    """How a frame's audio is accounted for in the captions."""

    EMPTY = auto()
    SHOWN = auto()
    MISSED = auto()  # among shown words, where it may be only a word drawn out
    MISSED_ALONE = auto()
    HINTED = auto()  # missed, though the model began to spell something
    FOREIGN = auto()
    COVERED = auto()  # by a noise that could hide speech
    WITHHELD = auto()  # a word was made out here, and cannot be trusted


# What each frame adds to its stretch, and the sum that earns a mark
WEIGHTS = {
    FrameUse.MISSED: 1,
    FrameUse.MISSED_ALONE: 3,
    FrameUse.FOREIGN: 3,
    FrameUse.COVERED: 3,
    FrameUse.HINTED: 4,
    FrameUse.WITHHELD: 6,
}
MARKED = 6
LONGEST_LULL = 8  # frames inside one stretch


@dataclass
class UnclearSpan:
    """A run of frames that no shown word accounts for."""

    first: int
    last: int
    is_foreign: bool
    weight: int = 0


class UnclearSpeech:
    """Finds one segment's unclear spans: one between two shown words, or two if the second is foreign."""

    def __init__(self) -> None:
        self._open: UnclearSpan | None = None

    def stretches_in(self, frames: Iterable[tuple[int, FrameUse]]) -> Iterator[UnclearSpan]:
        """Takes each numbered frame once, in order, and gives each stretch as it earns its mark."""
        for at, frame in frames:
            if frame is FrameUse.SHOWN:
                self._open = None
            elif frame in WEIGHTS:
                stretch = self._open = self._stretch_for(at, is_foreign=frame is FrameUse.FOREIGN)
                was_marked = stretch.weight >= MARKED
                stretch.last, stretch.weight = at, stretch.weight + WEIGHTS[frame]
                if stretch.weight >= MARKED and not was_marked:
                    yield stretch

    def _stretch_for(self, at: int, *, is_foreign: bool) -> UnclearSpan:
        old = self._open
        has_lapsed = old and old.weight < MARKED and at - old.last > LONGEST_LULL
        return (
            old
            if old and not has_lapsed and old.is_foreign >= is_foreign
            else UnclearSpan(at, at, is_foreign)
        )
