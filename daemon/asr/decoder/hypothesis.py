"""A word on the best path, as every later stage sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Rarity(Enum):
    """Later sound may well change any word but a usual one."""

    USUAL = auto()
    OUT_OF_PLACE = auto()  # like "docks" in "docks a cycline"
    UNKNOWN = auto()
    TERM = auto()  # a medicine, or another listed term that was found by ear


@dataclass(frozen=True)
class WordHypothesis:
    """A word on the best path. Frames count from the start of the segment."""

    text: str
    first_frame: int
    last_frame: int
    certainty: float  # the probability of its least likely piece
    rarity: Rarity = Rarity.USUAL
    corrects: str | None = None  # set by the commit rule: the shown word whose place this has taken
    pieces: tuple[tuple[str, float], ...] = ()  # each with its probability at its peak
    fits: Mapping[str, float] = field(default_factory=dict)  # the terms that it sounds like: see SoundAlikes
    was_words: bool = False  # of a term that was found by ear: search had made real words of it
    no_word: float | None = None  # of a zero in a number: the chance, by sound alone, that it was not said
    missed_zero: float = 0.0  # the chance that one more was said before this word

    @property
    def is_rare(self) -> bool:
        return self.rarity is not Rarity.USUAL

    @property
    def is_term(self) -> bool:
        return self.rarity is Rarity.TERM
