"""What the doctor can ask of the room, from the page or the hold button, and why the room may refuse."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from daemon.protocol.ids import UtteranceId, VisitId, WordId

LONGEST_WORD, LONGEST_LINE = 60, 200  # characters that may be typed


class Hold(StrEnum):
    """Which utterances wait for the doctor to send them."""

    OFF = "off"
    DOUBTFUL = "doubtful"  # those with a doubtful dose or drug
    ALL = "all"


@dataclass(frozen=True)
class Replace:
    """Corrects a word. An empty text deletes it, and its own text confirms it."""

    word: WordId
    text: str
    type: Literal["replace"] = "replace"


@dataclass(frozen=True)
class Say:
    """Adds a typed line."""

    text: str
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


Edit = Replace | Say | Send | Withdraw | SetHold
Command = Edit | SetTranscript | ShowCode | Relearn


@dataclass(frozen=True)
class Seen:
    """The state of the visit log that the doctor had on screen when they gave a command."""

    visit: VisitId
    version: int


class Refusal(StrEnum):
    """Why a command did nothing. Each value is a sentence for the doctor."""

    EARLIER_VISIT = "That was for an earlier visit, so nothing has changed."
    WORD_GONE = "That word can no longer be changed. Type a line instead."
    UTTERANCE_GONE = "That line can no longer be withdrawn. Type a line instead."
    CHANGED = "Those words have changed since you saw them, so nothing was done. Read them again."
    EMPTY = "Type something first."
    LONG_WORD = f"That is too long. Use at most {LONGEST_WORD} characters."
    LONG_LINE = f"That is too long. Use at most {LONGEST_LINE} characters."


Submit = Callable[[Command, Seen | None], Future[Refusal | None]]  # hands a command to the room's thread
