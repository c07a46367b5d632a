"""What the doctor can ask of the room, from the page or the hold button, and why the room may refuse."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NewType

from daemon.protocol.ids import UtteranceId, VisitId, WordId

RequestId = NewType("RequestId", str)

LONGEST_WORD, LONGEST_LINE, LONGEST_PASSAGE = 60, 200, 1000  # characters that may be typed


class Hold(StrEnum):
    """Which utterances wait for the doctor to send them."""

    OFF = "off"
    DOUBTFUL = "doubtful"  # those with a doubtful dose or drug
    ALL = "all"


@dataclass(frozen=True)
class Replace:
    """Puts `text` in place of the words from `word` to `through`, and joins any sentences among them.

    An empty text deletes them, and a word's own text confirms it.
    """

    word: WordId
    text: str
    through: WordId | None = None
    insists: bool = False  # on a dose that was refused as implausible
    type: Literal["replace"] = "replace"


@dataclass(frozen=True)
class SetDose:
    """Gives each part of the dose that `word` belongs to."""

    word: WordId
    count: str
    amount: str
    unit: str
    insists: bool = False
    type: Literal["dose"] = "dose"


@dataclass(frozen=True)
class Say:
    """Adds a typed line."""

    text: str
    insists: bool = False
    type: Literal["say"] = "say"


@dataclass(frozen=True)
class Send:
    """Sends what is held, up to the last word that the doctor had on screen."""

    through_word: WordId
    type: Literal["send"] = "send"


@dataclass(frozen=True)
class Withdraw:
    """Drops a held utterance, or tells the patient to ignore a shown one."""

    utterance: UtteranceId
    type: Literal["withdraw"] = "withdraw"


@dataclass(frozen=True)
class Restore:
    """Undoes a withdrawal. What the patient has not yet seen is held again."""

    utterance: UtteranceId
    type: Literal["restore"] = "restore"


@dataclass(frozen=True)
class SetHold:
    """Changes what is held from now until the visit ends. It sends nothing."""

    hold: Hold
    type: Literal["hold"] = "hold"


@dataclass(frozen=True)
class SetTranscript:
    is_on: bool
    type: Literal["transcript"] = "transcript"


@dataclass(frozen=True)
class ShowCode:
    """Puts a pairing code on the doctor's display, or takes it off with ""."""

    code: str


@dataclass(frozen=True)
class Relearn:
    """Tells the recogniser that the clinic's word list has changed."""


Edit = Replace | SetDose | Say | Send | Withdraw | Restore | SetHold
Command = Edit | SetTranscript | ShowCode | Relearn


@dataclass(frozen=True)
class Seen:
    """The state of the visit log that the doctor had on screen when they gave a command."""

    visit: VisitId
    version: int


@dataclass(frozen=True)
class Request:
    """A command from a page. It is carried out at most once, and only while it is fresh."""

    id: RequestId
    command: Edit | SetTranscript
    seen: Seen
    at: float  # the stamp of the latest view that the page had, by the box's clock


class Refusal(StrEnum):
    """Why a command did nothing. Each value is a sentence for the doctor."""

    EARLIER_VISIT = "That was for an earlier visit, so nothing has changed."
    TOO_LATE = "That took too long to reach the box, so nothing has changed."
    WORD_GONE = "That word can no longer be changed. Type a line instead."
    UTTERANCE_GONE = "That line can no longer be withdrawn or restored. Type a line instead."
    CHANGED = "Those words have changed since you saw them, so nothing was done. Read them again."
    CANNOT_JOIN = "Those lines cannot be joined. Edit each by itself."
    EMPTY = "Type something first."
    LONG_WORD = f"That is too long. Use at most {LONGEST_WORD} characters."
    LONG_LINE = f"That is too long. Use at most {LONGEST_LINE} characters."
    LONG_PASSAGE = f"That is too long. Use at most {LONGEST_PASSAGE:,} characters."
    HALF_A_DOSE = "A dose needs both a number and a unit, such as 40 mg."
    WHICH_PART = "That dose has a count and an amount. Tap it, and change the part that you mean."
    BAD_COUNT = "The count must be a half, a whole number from 1 to 10, or empty."
    AMBIGUOUS_NUMBER = "That number can be read in two ways. Type it like 2500 or 2.5."
    TWO_NUMBERS = "Two numbers side by side can be read as one. Put a word or a comma between them."
    UNCHANGED = "That is what it says already, so nothing has changed."
    IMPLAUSIBLE = "That is not a usual dose of this medicine. Check it, or send it anyway."


class RefusedEditError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


# Hands a request or a notice to the room's thread
Submit = Callable[[Request | ShowCode | Relearn], Future[Refusal | None]]
