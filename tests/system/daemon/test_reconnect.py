"""Through real ALSA, from two PulseAudio null sinks."""

import os
import signal
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pydantic import ValidationError

from daemon.asr.timing import RATE
from daemon.recogniser.capture.inputs import open_inputs
from daemon.recogniser.capture.reconnect import NoSound, reconnecting_blocks
from daemon.settings import CaptureSettings
from hw.audio import sound_card
from hw.errors import DeviceError

ONE = CaptureSettings(device="a")
TWO = CaptureSettings(device="a", line_device="b", line_channel=0)
GIVE_UP_S = 20  # under the half minute for which a stopped server holds an open or a close


class Server:
    """ALSA's devices "a" and "b" capture what is played into the sinks of the same names."""

    def __init__(self, folder):
        self.socket, self.process = folder / "pa.sock", None

    def start(self):
        command = (
            "pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes".split()
        )
        for name, rate in ("a", 48_000), ("b", 44_100):
            command += ["-L", f"module-null-sink sink_name={name} rate={rate} channels=2 norewinds=1"]
        command += ["-L", f"module-native-protocol-unix socket={self.socket} auth-anonymous=1"]
        self.socket.unlink(missing_ok=True)
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while not self.socket.exists():
            assert self.process.poll() is None
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def play(self, sink, left_hz, right_hz, seconds):
        path = self.socket.with_name(f"{sink}.wav")
        turns = np.outer(np.arange(int(seconds * RATE)) / RATE, [left_hz, right_hz])
        soundfile.write(path, np.sin(2 * np.pi * turns) / 2, RATE)
        return subprocess.Popen(["paplay", f"--server=unix:{self.socket}", f"--device={sink}", path])

    def listeners(self):
        command = ["pactl", f"--server=unix:{self.socket}", "list", "short", "source-outputs"]
        return len(subprocess.check_output(command).splitlines())


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("pa")
    server, config = Server(folder), folder / "asound.conf"
    device = 'pcm.{0} {{ type pulse server "unix:{1}" device "{0}.monitor" }}\n'
    config.write_text("".join(device.format(name, server.socket) for name in "ab"))
    for name, value in ("HOME", folder), ("XDG_RUNTIME_DIR", folder), ("ALSA_CONFIG_PATH", config):
        monkeypatch.setenv(name, str(value))
    server.start()
    yield server
    server.kill()


def until(blocks, is_awaited):
    """All that comes, up to the awaited one."""
    came, deadline = [], time.monotonic() + GIVE_UP_S
    while not came or not is_awaited(came[-1]):
        came.append(next(blocks))
        assert time.monotonic() < deadline
    return came


def is_sound(each):
    return isinstance(each, np.ndarray)


def says(words):
    return lambda each: isinstance(each, NoSound) and words in each.reason


def assert_resumes(blocks):
    assert until(blocks, is_sound)[-2] is None


def children():
    return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()))


def held():
    return len(list(Path("/proc/self/fd").iterdir())), threading.active_count(), children()


@pytest.mark.parametrize(
    ("capture", "pitches"),
    [(ONE.overridden(lapel_channel=1, line_channel=0), [500, 300]), (TWO, [300, 700])],
)
def test_each_channel_comes_from_its_own_input(server, capture, pitches):
    with closing(open_inputs(capture, GIVE_UP_S)) as inputs:
        assert inputs.description.startswith("a (48000 Hz, S16_LE)")
        with server.play("a", 300, 500, 20) as a, server.play("b", 700, 900, 20) as b:
            block = until(
                inputs.blocks(), lambda x: is_sound(x) and len(x) >= 320 and x[:80].std(axis=0).min() > 0.3
            )[-1]
            a.kill()
            b.kill()
    assert block.dtype == np.float32
    assert np.abs(np.fft.rfft(block, RATE, axis=0)).argmax(axis=0) == pytest.approx(pitches, abs=20)


@pytest.mark.parametrize("capture", [ONE, TWO])
def test_sound_returns_after_absence_a_hang_and_an_unplugging(server, capture):
    server.kill()
    before = held()
    with closing(reconnecting_blocks(lambda: capture)) as blocks:
        until(blocks, says("cannot capture"))
        server.start()
        assert_resumes(blocks)

        server.process.send_signal(signal.SIGSTOP)
        for _ in range(5):
            until(blocks, says("no sound for 1 s"))
        server.process.send_signal(signal.SIGCONT)
        assert_resumes(blocks)

        server.kill()
        until(blocks, says("cannot capture"))
        server.start()
        assert_resumes(blocks)
    server.kill()
    assert held() == before


def test_an_open_that_hangs_holds_nothing_up(server):
    server.process.send_signal(signal.SIGSTOP)
    with pytest.raises(DeviceError, match=r"no sound for 0\.5 s"):
        open_inputs(ONE, patience_s=0.5)
    with closing(reconnecting_blocks(lambda: ONE)) as blocks:
        until(blocks, says("no sound"))
        server.process.send_signal(signal.SIGCONT)
        assert_resumes(blocks)


def test_cards_are_lent_and_changed(server):
    wanted = ONE
    with closing(reconnecting_blocks(lambda: wanted)) as blocks:
        until(blocks, is_sound)
        wanted = None
        assert next(blocks) == NoSound("")
        until(blocks, lambda _: server.listeners() == 0)
        wanted = ONE
        assert_resumes(blocks)
        wanted = TWO
        assert_resumes(blocks)
        assert server.listeners() == 2
        wanted = TWO.overridden(line_device="absent")
        until(blocks, says("[absent]"))


@pytest.mark.parametrize("capture", [ONE, TWO])
def test_sound_that_has_waited_long_is_dropped_and_marked(server, capture):
    with closing(reconnecting_blocks(lambda: capture)) as blocks:
        until(blocks, is_sound)
        assert server.play("a", 300, 300, 0.3).wait() == 0
        time.sleep(1.3)
        came = [each for _ in range(30) for each in until(blocks, is_sound)]
    assert came[0] is None
    assert max(np.abs(each).max() for each in came if is_sound(each)) < 0.01


def test_a_reader_that_dies_is_replaced_and_leaves_nothing(server, monkeypatch):
    monkeypatch.setattr(sound_card, "RESTART_AFTER_S", 0)
    before, others = held(), children()
    with closing(reconnecting_blocks(lambda: ONE)) as blocks:
        for _ in range(3):
            until(blocks, is_sound)
            (reader,) = children() - others
            os.kill(reader, signal.SIGKILL)
            until(blocks, says("has ended"))
    assert held() == before


def test_one_card_needs_two_different_channels():
    for same_card in {}, {"line_device": "a"}:
        with pytest.raises(ValidationError, match="both 0"):
            CaptureSettings(device="a", line_channel=0, **same_card)
    clashing = ONE.overridden(line_channel=0)
    with pytest.raises(DeviceError, match="both 0"):
        open_inputs(clashing)
    assert "both 0" in next(reconnecting_blocks(lambda: clashing)).reason
