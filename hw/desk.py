"""The captions as the doctor checks them, and what the doctor can ask to have changed."""

from dataclasses import dataclass
from enum import StrEnum

LONGEST_WORD, LONGEST_LINE = 60, 200  # characters that may be typed


class Hold(StrEnum):
    """Which blocks wait for the doctor."""

    OFF = "off"
    DOUBTFUL = "doubtful"  # those with a doubtful dose or drug
    ALL = "all"


class BlockState(StrEnum):
    SHOWN = "shown"
    HELD = "held"
    WITHDRAWN = "withdrawn"  # the patient was told to ignore it, or never saw it


@dataclass(frozen=True)
class DeskWord:
    """A word, a number with its unit, or a mark. No id is used twice, in any visit."""

    id: int
    text: str  # "" once deleted
    confidence: float | None = None  # None if it is the doctor's own, a mark, or a note such as [unclear]
    is_vital: bool = False  # a number, a drug or a negation
    is_doubtful: bool = False  # and so marked for the patient
    rivals: tuple[str, ...] = ()  # likeliest first
    is_corrected: bool = False
    is_replacement: bool = (
        False  # of a number or drug that the doctor took back aloud, so the patient reads it as a correction
    )


@dataclass(frozen=True)
class Block:
    """A sentence, or as much of one as the doctor said before a pause."""

    id: int
    words: tuple[DeskWord, ...]
    state: BlockState = BlockState.SHOWN
    is_typed: bool = False


@dataclass(frozen=True)
class Desk:
    visit: int = 0  # changes when a visit ends, though held text may outlast that
    blocks: tuple[Block, ...] = ()  # the latest, oldest first, and all that are held
    hold: Hold = Hold.OFF
    is_overdue: bool = False  # a held block seems forgotten
    has_left_over: bool = False  # the first held block is from a visit that silence ended


@dataclass(frozen=True)
class Replace:
    """An empty text deletes the word, and its own text confirms it."""

    word: int
    text: str


@dataclass(frozen=True)
class Say:
    """A free line."""

    text: str


@dataclass(frozen=True)
class Send:
    """All that is held, up to the last word that the doctor had on screen."""

    through_word: int


@dataclass(frozen=True)
class Withdraw:
    """Drop a held block, or tell the patient to ignore a shown one."""

    block: int


@dataclass(frozen=True)
class SetHold:
    """For this visit. It sends nothing."""

    hold: Hold


@dataclass(frozen=True)
class ShowCode:
    """Put a pairing code on the doctor's display, or take it off with ""."""

    code: str


@dataclass(frozen=True)
class Relearn:
    """The clinic's word list has changed."""


@dataclass(frozen=True)
class SetTranscript:
    """For the visit that the doctor had on screen, and no other."""

    visit: int
    is_on: bool


Edit = Replace | Say | Send | Withdraw | SetHold
Request = Edit | ShowCode | Relearn | SetTranscript
