"""What the room's devices show. Each is a whole state, never a change, so a late device loses nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

BEING_SAVED = "Transcript is being saved"


@dataclass(frozen=True)
class Layout:
    """The space that one of the patient's outputs has for text."""

    rows: int
    width: Callable[[str], float]  # the share of a row that a text takes
    widest: float = 1.0  # a picture can squeeze in a phrase that must not be broken
    has_badge: bool = False  # it can show that a transcript is being saved without using a row
    pinned_rows: int = 0  # the most that a pinned instruction may take
    is_paced: bool = False  # its text goes down a slow line, so a note holds up the words behind it
    fold: Callable[[str], str] = str  # gives a text as the output shows it, in the letters that it has


@dataclass(frozen=True)
class Rating:
    """The recogniser's confidence in text[start:stop] of a row."""

    start: int
    stop: int
    confidence: float
    is_changed: bool = False  # by the doctor; every output makes it stand out, whether or not it shades


@dataclass(frozen=True)
class Row:
    number: int  # rises by one for each new row, and is never used again
    text: str  # only ever grows; to take words back, all rows get new numbers
    is_notice: bool = False  # it is not speech, such as "Captions paused"
    ratings: tuple[Rating, ...] = ()  # in order, for an output that is set to shade


@dataclass(frozen=True)
class CaptionFrame:
    """The patient's captions. Rows leave from the top, or all at once."""

    rows: tuple[Row, ...] = ()
    pinned: tuple[str, ...] = ()  # the rows of an instruction with a dose, which fit the output's layout
    says_saving: bool = False  # a badge or a row tells the patient that a transcript is on


class Signal(Enum):
    """What the doctor's light means. Each kind of light has its own way to say it."""

    DARK = auto()
    QUIET = auto()  # live, and the doctor is silent
    EASY = auto()
    BRISK = auto()
    TOO_FAST = auto()
    PAUSED = auto()
    UNHEARD = auto()  # paused, and the doctor is talking to a far end
    ENDING = auto()  # the visit is about to end, for silence
    DOUBT = auto()  # a doubtful number, drug or negation has just been heard
    HOLDING = auto()  # text waits for the doctor to send it
    OVERDUE = auto()  # held text seems forgotten
    FAULT = auto()


class Mode(StrEnum):
    LIVE = "Live"
    PAUSED = "Paused"
    FAULT = "Fault"


class Saving(StrEnum):
    """Whether a transcript is being saved, or may be."""

    FORBIDDEN = "forbidden"
    OFF = "off"
    ON = "on"


@dataclass(frozen=True)
class Check:
    """A number, a drug or a doubtful negation, for the doctor to check."""

    text: str
    is_doubtful: bool = False


@dataclass(frozen=True)
class Held:
    """A page of the oldest held sentence. A tap on hold turns it, or at the last page sends the sentence."""

    rows: tuple[str, ...]
    page: int = 1
    pages: int = 1
    is_overdue: bool = False


@dataclass(frozen=True)
class Status:
    """The doctor's display."""

    mode: Mode = Mode.PAUSED
    message: str = ""  # up to 42 characters, such as "No sound from lapel mic"
    speaker: str = ""  # "Doctor", "Patient", "Both", or nobody
    level: float = 0.0  # the lapel microphone's level, from 0 for silence to 1 for clipping
    words_a_minute: int | None = None  # None in silence
    reader_behind_s: int = 0
    caption: str = ""  # the latest words; a display shows as much of its end as fits
    is_idle: bool = False  # paused, and nobody has spoken or pressed anything for minutes
    checks: tuple[Check, ...] = ()  # checks or held text hide the message on a display, but not on the page
    held: Held | None = None
    is_holding: bool = False  # every sentence will wait
    saving: Saving = Saving.FORBIDDEN


@dataclass(frozen=True)
class View:
    frame: CaptionFrame = CaptionFrame()
    status: Status = Status()
    signal: Signal = Signal.DARK
