"""The config file's [transcripts] section."""

from pydantic import Field

from hw.device import Settings


class TranscriptRules(Settings):
    """Whether a visit's words may be stored."""

    allowed: bool = False
    """Let the doctor turn on a transcript of both speakers, for one visit at a time."""
    keep_days: int = Field(7, ge=1, le=365)
    """A transcript is deleted this long after it began. Raising it does not lengthen an older one's life."""
