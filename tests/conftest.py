import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

import subprocess
import time
from dataclasses import dataclass

import pytest
import soundfile

from daemon.assembly import load_models
from daemon.units import RATE
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from tests.support import GREETING
from tools.commands.options import model_store


@pytest.fixture(scope="session")
def store():
    return model_store(None)


@pytest.fixture(scope="session")
def knowledge():
    return Knowledge.shipped()


@pytest.fixture(scope="session")
def models(store, knowledge):
    return load_models(store, knowledge)


@pytest.fixture(autouse=True)
def clinic(tmp_path_factory, monkeypatch):
    """So that no test meets, or changes, the words of whoever runs it."""
    folder = tmp_path_factory.mktemp("clinic") / "clinic"
    monkeypatch.setenv("TELECAPTION_CLINIC_DIR", str(folder))
    return ClinicFolder(folder)


@pytest.fixture
def greeting(tmp_path):
    soundfile.write(tmp_path / "greeting.wav", GREETING, RATE)
    return tmp_path / "greeting.wav"


@dataclass
class VirtualCard:
    """A PulseAudio null sink. ALSA's device "room" captures whatever is played into it."""

    server: subprocess.Popen
    address: str
    environment: dict

    def play(self, path):
        command = ["paplay", "--server", self.address, "--device=room", path]
        subprocess.run(command, env=os.environ | self.environment, check=True)


@pytest.fixture
def virtual_card(tmp_path_factory, store):
    folder = tmp_path_factory.mktemp("pa")  # short, since a socket's path is limited
    socket, config = folder / "pa.sock", folder / "asound.conf"
    config.write_text(
        f'pcm.room {{ type pulse server "unix:{socket}" device "room.monitor" }}\n'
        f'pcm.default {{ type pulse server "unix:{socket}" device "room" }}\n'
        'pcm.floats { type lfloat slave { pcm { type plug slave.pcm "room" } format S16_LE } }\n'
    )
    environment = {
        "HOME": str(folder),
        "XDG_RUNTIME_DIR": str(folder),
        "ALSA_CONFIG_PATH": str(config),
        "TELECAPTION_MODEL_DIR": str(store.home),
    }
    command = "pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes".split()
    command += ["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
    command += ["-L", "module-null-sink sink_name=room format=s16le rate=16000 channels=2 norewinds=1"]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL) as server:
        while not socket.exists():
            assert server.poll() is None
            time.sleep(0.05)
        yield VirtualCard(server, f"unix:{socket}", environment)
        server.kill()
