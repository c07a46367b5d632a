"""The messages between the recogniser and the room. Times are the machine's monotonic clock."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from daemon.protocol.events import Event, Gap, Speaker, Unclear, Word
from daemon.protocol.health import Fault, RecogniserHealth
from daemon.protocol.ids import StreamId, TranscriptId, WordListVersion


@dataclass(frozen=True)
class OpenTranscript:
    """A transcript that is being saved, and so wants the patient's words."""

    transcript: TranscriptId
    since: float  # earlier speech is not for it


@dataclass(frozen=True)
class PatientWords:
    """The patient's words, for a transcript. They are not events, so no caption can get them."""

    transcript: TranscriptId
    events: tuple[Word | Gap | Unclear, ...]


@dataclass(frozen=True)
class RecogniserControl:
    """From the room, which owns the buttons, whenever any of it changes."""

    stream: StreamId
    live_since: float | None  # None while paused
    profile: str | None = None  # "" for none, and None to leave it to the recogniser's own option
    lends_card: bool = False  # to a technician's test
    word_list: WordListVersion | None = None  # changes when the doctor adds to the clinic's words
    transcript: OpenTranscript | None = None


@dataclass(frozen=True)
class RecogniserUpdate:
    """From the recogniser: with any events, and ten times a second for as long as it works."""

    stream: StreamId
    sent: float
    speaker: Speaker = Speaker.PAUSE
    lapel_db: float = 0.0  # its peak, against full scale
    events: tuple[Event, ...] = ()
    fault: Fault | None = None
    health: RecogniserHealth = field(default_factory=RecogniserHealth)
    epoch: float = 0.0  # add it to an event's start, to learn when that was spoken
    patient: tuple[PatientWords, ...] = ()


CONTROL_JSON, UPDATE_JSON = TypeAdapter(RecogniserControl), TypeAdapter(RecogniserUpdate)
