"""The technician's end of the control socket."""

import socket
from pathlib import Path

from daemon.control.messages import REPLY, REQUEST, BoxStatus, Refusal, Request
from daemon.sockets import LONGEST_MESSAGE
from hw.errors import DeviceError

USUAL_PATH = Path("/run/telecaption/control")
PATIENCE_S = 5.0


class NotRunningError(DeviceError):
    pass


class Box:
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

    def ask(self, request: Request) -> BoxStatus:
        try:
            self._socket.send(REQUEST.dump_json(request))
            reply = REPLY.validate_json(self._socket.recv(LONGEST_MESSAGE))
        except (OSError, ValueError):
            raise NotRunningError("the box does not answer; see systemctl status telecaption-room") from None
        if isinstance(reply, Refusal):
            raise DeviceError(reply.reason)
        return reply

    def close(self) -> None:
        self._socket.close()
