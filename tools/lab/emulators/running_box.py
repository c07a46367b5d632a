"""The two processes of an installed box, run from a folder, under a stand-in for systemd."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from daemon.protocol.control import Action, BoxStatus, ControlClient, ControlRequest

TELECAPTION = str(Path(sys.executable).with_name("telecaption"))
PATIENCE_S = 90


def seconds_until(condition: Callable[[], object]) -> float:
    began = time.monotonic()
    while not condition():
        if time.monotonic() > began + PATIENCE_S:
            raise TimeoutError
        time.sleep(0.02)
    return time.monotonic() - began


class Unit:
    """One service. Its standard error goes to `journal`, and its notifications to `notices`."""

    process: subprocess.Popen[bytes]

    def __init__(
        self, name: str, command: Sequence[str], folder: Path, environment: Mapping[str, str]
    ) -> None:
        self.command, self.journal = list(command), folder / f"{name}.journal"
        self.environment = {**os.environ, **environment, "NOTIFY_SOCKET": str(folder / f"{name}.notify")}
        self.notices: list[str] = []
        self.stored: list[int] = []  # its file descriptor store
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._listener.bind(self.environment["NOTIFY_SOCKET"])
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self) -> None:
        self.notices.clear()
        command = self.command
        if self.stored:  # only a shell knows the process's id before it starts
            command = [
                "bash",
                "-c",
                f'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&{self.stored[0]}',
                "-",
                *command,
            ]
        with self.journal.open("ab") as journal:
            self.process = subprocess.Popen(
                command,
                env=self.environment,
                pass_fds=self.stored,
                stdout=subprocess.DEVNULL,
                stderr=journal,
                process_group=0,
            )
        seconds_until(lambda: "READY=1" in self.notices or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise OSError(self.journal.read_text())

    def close(self) -> None:
        if hasattr(self, "process") and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self._listener.shutdown(socket.SHUT_RDWR)

    def _listen(self) -> None:
        with self._listener:
            while (received := socket.recv_fds(self._listener, 4096, 1, socket.MSG_CMSG_CLOEXEC))[0]:
                self.stored += received[1]
                self.notices += received[0].decode().splitlines()


class RunningBox:
    def __init__(self, folder: Path, config: str, environment: Mapping[str, str]) -> None:
        self.folder, self.config, self.control = folder, folder / "config.toml", folder / "control"
        self.config.write_text(config)
        options = ["--config", str(self.config), "--socket", str(folder / "room")]
        environment = {"STATE_DIRECTORY": str(folder / "state"), **environment}
        self.room = Unit("room", [TELECAPTION, "room", *options], folder, environment)
        self.recognition = Unit("run", [TELECAPTION, "run", *options], folder, environment)

    def start(self) -> None:
        self.room.start()
        self.recognition.start()

    def ask(self, action: Action = "status", text: str = "") -> BoxStatus:
        with closing(ControlClient(self.control)) as box:
            return box.ask(ControlRequest(action, text))

    def close(self) -> None:
        self.recognition.close()
        self.room.close()
