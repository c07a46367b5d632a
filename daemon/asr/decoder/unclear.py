"""Marks each stretch of speech that gives no words, so that the patient does not take it for silence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto


class FrameUse(IntEnum):
    """What has become of a frame's sound."""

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
    """Of frames that no shown word accounts for."""

    first: int
    last: int
    is_foreign: bool
    weight: int = 0


class UnclearSpeech:
    """For one segment. There is one mark between two shown words, or two if the second is for a language."""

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
