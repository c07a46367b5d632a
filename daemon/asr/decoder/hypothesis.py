"""A word on the best path, as every later stage sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Rarity(Enum):
    """How unexpected a word is. More audio is likely to change any word that is not USUAL."""

    USUAL = auto()
    OUT_OF_PLACE = auto()  # like "docks" in "docks a cycline"
    UNKNOWN = auto()
    TERM = auto()  # a medicine, or another listed term that the term rescorer matched


@dataclass(frozen=True)
class WordHypothesis:
    """A word on the best path. Frames count from the start of the segment."""

    text: str
    first_frame: int
    last_frame: int
    certainty: float  # the probability of its least likely piece
    rarity: Rarity = Rarity.USUAL
    may_grow: bool = False  # whether it ends the path, and may be the start of a longer word
    corrects: str | None = None  # set by the stabiliser: the shown word that this one replaces
    pieces: tuple[tuple[str, float], ...] = ()  # each with its probability at its peak
    fits: Mapping[str, float] = field(default_factory=dict)  # similar terms, with their log-odds
    was_words: bool = False  # for a matched term: search had decoded it as known words
    no_word: float | None = None  # for a zero in a number: the acoustic probability that it was not said
    missed_zero: float = 0.0  # the probability that an undecoded zero came before this word

    @property
    def is_rare(self) -> bool:
        return self.rarity is not Rarity.USUAL

    @property
    def is_term(self) -> bool:
        return self.rarity is Rarity.TERM
