"""What can be wrong with recognition. The value of each is its message, of at most 42 letters."""

from dataclasses import dataclass
from enum import StrEnum

# Levels, in decibels against full scale
SILENCE_DB = -110.0  # below the last bit of a 16-bit card: a muted input, not a quiet room
DEAD_DB = -80  # a lapel whose peak is lower gives only a few bits


class Fault(StrEnum):
    """Why there can be no captions."""

    STARTING = "Recognition is starting"
    CANNOT_START = "Recognition cannot start"
    STOPPED = "Recognition has stopped"
    NO_CARD = "No sound from the sound card"
    STATIC = "Microphone static: change its battery"
    DEAD_LAPEL = "No sound from lapel mic"


NOT_LISTENING = (Fault.STARTING, Fault.CANNOT_START, Fault.STOPPED, Fault.NO_CARD)


class Caution(StrEnum):
    """Why the captions, though they go on, may be late or wrong."""

    LATE = "Captions are {lag_s:.0f} s late"
    NO_LINE = "Check line cable: patient may be captioned"
    CLIPPING = "Microphone too loud: turn it down"


@dataclass(frozen=True)
class RecogniserHealth:
    """The recogniser's account of itself. It holds no speech."""

    lag_s: float = 0.0  # seconds of sound that wait to be recognised
    line_db: float = SILENCE_DB
    gaps: int = 0  # how often sound has been lost since the recogniser started
    profile: str = ""  # the profile in use
    profiles: tuple[str, ...] = ()
    caution: Caution | None = None
    reload_failed: bool = False

    @property
    def warning(self) -> str:
        """The message for the doctor, if there is one."""
        return self.caution.format(lag_s=self.lag_s) if self.caution else ""

    @property
    def problem(self) -> str:
        """The message for the technician, if there is one."""
        return "Cannot load the word list or profile" if self.reload_failed else ""
