"""One JSON request, and then one reply, as often as wanted on a connection."""

from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter

from daemon.link import Health
from hw.views import Signal

Action = Literal["status", "words", "pause", "resume", "new-visit", "profile", "test"]


@dataclass(frozen=True)
class Request:
    """Each is answered with the status. Only `words` has speech in its answer.

    Until its connection closes, a `test` shows `text` and `signal`, and frees the sound card.
    """

    action: Action
    text: str = ""  # a profile's name, or a test's caption
    signal: Signal | None = None


@dataclass(frozen=True)
class DeviceHealth:
    name: str
    path: str
    problem: str  # "" if it works
    is_patients: bool


@dataclass(frozen=True)
class BoxStatus:
    state: Literal["live", "paused", "muted"]
    fault: str  # why the patient can get no captions
    warning: str
    speaker: str
    lapel_db: float
    words_a_minute: int | None
    recognition: Health
    devices: tuple[DeviceHealth, ...]
    caption: str = ""
    sentences_held: int = 0  # for the doctor to send


@dataclass(frozen=True)
class Refusal:
    reason: str


REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
REPLY: TypeAdapter[BoxStatus | Refusal] = TypeAdapter(BoxStatus | Refusal)
