"""A stand-in sound card: ALSA's device "room" captures what is played into a PulseAudio sink."""

import os
import signal
import subprocess
import time
from pathlib import Path

SERVER = "pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes".split()
SINK = "module-null-sink sink_name=room format=s16le rate=16000 channels=2 norewinds=1"


class VirtualCard:
    """A program uses the card through `environment`. `folder` holds a socket, so its path must be short."""

    server: subprocess.Popen[bytes]

    def __init__(self, folder: Path) -> None:
        self._socket, config = folder / "pa.sock", folder / "asound.conf"
        self.address = f"unix:{self._socket}"
        config.write_text(
            f'pcm.room {{ type pulse server "{self.address}" device "room.monitor" }}\n'
            f'pcm.default {{ type pulse server "{self.address}" device "room" }}\n'
            'pcm.floats { type lfloat slave { pcm { type plug slave.pcm "room" } format S16_LE } }\n'
        )
        self.environment = {
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(folder),
            "ALSA_CONFIG_PATH": str(config),
        }
        self.plug_in()

    def plug_in(self) -> None:
        self._socket.unlink(missing_ok=True)
        door = f"module-native-protocol-unix socket={self._socket} auth-anonymous=1"
        command = [*SERVER, "-L", SINK, "-L", door]
        self.server = subprocess.Popen(command, env=os.environ | self.environment, stderr=subprocess.DEVNULL)
        while not self._socket.exists():
            if self.server.poll() is not None:
                raise OSError("pulseaudio did not start")
            time.sleep(0.02)

    def unplug(self) -> None:
        self.server.kill()
        self.server.wait()

    def hang(self) -> None:
        self.server.send_signal(signal.SIGSTOP)

    def recover(self) -> None:
        self.server.send_signal(signal.SIGCONT)

    def play(self, path: Path) -> None:
        command = ["paplay", "--server", self.address, "--device=room", str(path)]
        subprocess.run(command, env=os.environ | self.environment, check=True)
