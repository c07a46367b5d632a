"""The local socket between recognition and the room. Times are the machine's monotonic clock."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from daemon.protocol.events import Event, Gap, Speaker, Unclear, Word

SILENCE_DB = -180.0
DEAD_DB = -80  # a lapel whose peak is lower gives only a few bits of a 16-bit card
STARTING, CANNOT_START = "Recognition is starting", "Recognition cannot start"
STOPPED, NO_CARD = "Recognition has stopped", "No sound from the sound card"
NOT_LISTENING = (STARTING, CANNOT_START, STOPPED, NO_CARD)  # any other fault is a device's


@dataclass(frozen=True)
class OpenTranscript:
    """A transcript that is on."""

    transcript: float  # when it began
    since: float  # earlier speech is not for it


@dataclass(frozen=True)
class PatientWords:
    """For a transcript alone. They are no events, so that nothing that shows captions can be given them."""

    transcript: float
    events: tuple[Word | Gap | Unclear, ...]


@dataclass(frozen=True)
class RecogniserControl:
    """From the room, which owns the buttons."""

    visit: float  # when it began
    live_since: float | None  # None while paused
    profile: str | None = None  # "" for none, and None to leave it to recognition's own option
    lends_card: bool = False  # to a technician's test
    words_changed: float | None = None  # when the doctor last added to the clinic's list
    taking: OpenTranscript | None = None


@dataclass(frozen=True)
class RecogniserHealth:
    """Recognition's account of itself. It holds no speech."""

    lag_s: float = 0.0  # of sound that waits to be recognised
    line_db: float = SILENCE_DB
    gaps: int = 0  # times that sound was lost, since it started
    profile: str = ""  # the one in use
    profiles: tuple[str, ...] = ()
    warning: str = ""  # for the doctor, though captions go on
    problem: str = ""  # for the technician


@dataclass(frozen=True)
class RecogniserUpdate:
    """From recognition: with any events, and ten times a second for as long as it works."""

    visit: float
    sent: float
    speaker: Speaker = Speaker.PAUSE
    lapel_db: float = 0.0  # its peak, against full scale
    events: tuple[Event, ...] = ()
    fault: str = ""  # why there can be no captions
    health: RecogniserHealth = RecogniserHealth()
    epoch: float = 0.0  # add it to an event's start, to learn when that was spoken
    patient: tuple[PatientWords, ...] = ()


CONTROL_JSON, UPDATE_JSON = TypeAdapter(RecogniserControl), TypeAdapter(RecogniserUpdate)
