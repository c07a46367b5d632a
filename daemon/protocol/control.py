"""The messages and the client of the control socket, through which commands reach a running box.

A connection carries one JSON request and then one reply, as often as wanted.
"""

import socket
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from daemon.common.sockets import LONGEST_MESSAGE
from daemon.protocol.health import RecogniserHealth
from hw.errors import DeviceError
from hw.views import Signal

Action = Literal["status", "words", "pause", "resume", "new-visit", "profile", "test"]

USUAL_PATH = Path("/run/telecaption/control")
PATIENCE_S = 5.0


@dataclass(frozen=True)
class ControlRequest:
    """Every request is answered with the status. Only the answer to `words` holds speech.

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
    recognition: RecogniserHealth
    devices: tuple[DeviceHealth, ...]
    caption: str = ""
    sentences_held: int = 0  # sentences that wait for the doctor to send them

    def as_json(self) -> dict[str, object]:
        """What `status --json` prints. It holds no speech."""
        fields = asdict(self)
        del fields["caption"], fields["recognition"]["caution"], fields["recognition"]["reload_failed"]
        fields["recognition"] |= {"warning": self.recognition.warning, "problem": self.recognition.problem}
        return fields


@dataclass(frozen=True)
class ControlRefusal:
    reason: str


REQUEST: TypeAdapter[ControlRequest] = TypeAdapter(ControlRequest)
REPLY: TypeAdapter[BoxStatus | ControlRefusal] = TypeAdapter(BoxStatus | ControlRefusal)


class NotRunningError(DeviceError):
    pass


class ControlClient:
    def __init__(self, path: Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.settimeout(PATIENCE_S)
        try:
            self._socket.connect(str(path))
        except OSError as error:
            self.close()
            if isinstance(error, PermissionError):
                raise DeviceError(f"{path} is only for the group telecaption; use sudo, or join it") from None
            raise NotRunningError(
                f"no box is running at {path}; see systemctl status telecaption-room"
            ) from None

    def ask(self, request: ControlRequest) -> BoxStatus:
        try:
            self._socket.send(REQUEST.dump_json(request))
            reply = REPLY.validate_json(self._socket.recv(LONGEST_MESSAGE))
        except (OSError, ValueError):
            raise NotRunningError("the box does not answer; see systemctl status telecaption-room") from None
        if isinstance(reply, ControlRefusal):
            raise DeviceError(reply.reason)
        return reply

    def close(self) -> None:
        self._socket.close()
