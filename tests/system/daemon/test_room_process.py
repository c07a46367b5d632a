"""The room with emulated devices on ptys, and the test in recognition's place."""

import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from daemon.common.errors import ConfigError
from daemon.config import Config
from daemon.protocol.events import Rate
from daemon.protocol.recogniser import RecogniserUpdate, RoomLink
from daemon.room.main import RoomService, room_in_this_process
from hw.device import DeviceSettings
from hw.errors import DeviceError
from hw.panel.light import AMBER, DIM_BLUE, DIM_GREEN, MAGENTA, duty_cycles
from hw.views import Layout
from tests.support import said
from tests.support.emulated_encoder import EmulatedEncoder
from tools.cli.main import app
from tools.lab.emulators.board import EmulatedBoard
from tools.lab.emulators.running_box import seconds_until

PAUSE_PIN, NEW_VISIT_PIN = 4, 7


class Speaking:
    """Pulses as recognition does, for the length of a `with` block."""

    def __init__(self, link):
        self.link, self._stop = link, threading.Event()
        self._thread = threading.Thread(target=self._update)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def say(self, *events):
        self.link.send(
            RecogniserUpdate(
                self.link.recogniser_control().stream, time.monotonic(), lapel_db=-30, events=events
            )
        )

    def _update(self):
        while not self._stop.wait(0.1):
            self.say()


def encoder_section(encoder):
    return {"port": str(encoder.port), "protocol": "cea608", "framing": "8N1"}


@pytest.fixture
def log(monkeypatch):
    lines = []
    monkeypatch.setattr("daemon.room.devices.log.log", lambda _, line, **__: lines.append(line))
    return lines


@contextmanager
def live_room(*more_devices, **sections):
    config = Config.model_validate(sections).starting_live()
    with room_in_this_process(config, more_devices) as link, Speaking(link) as doctor:
        seconds_until(lambda: link.recogniser_control().live_since)
        yield doctor


def test_a_visit_from_the_first_press_to_shutdown(tmp_path):
    with EmulatedBoard(tmp_path / "board") as board, EmulatedEncoder(tmp_path / "encoder") as encoder:
        config = Config.model_validate(
            {"board": {"port": str(board.port)}, "encoder": encoder_section(encoder)}
        )
        with room_in_this_process(config) as link:
            with Speaking(link) as doctor:
                encoder.wait_for(["Captions paused"])
                seconds_until(lambda: board.colour == duty_cycles(DIM_BLUE))
                assert link.recogniser_control().live_since is None
                board.press(PAUSE_PIN)
                seconds_until(
                    lambda: link.recogniser_control().live_since and board.colour == duty_cycles(DIM_GREEN)
                )
                doctor.say(*said("Take 5 mg ."), Rate(170, 0))
                seconds_until(lambda: board.colour == duty_cycles(AMBER))
                encoder.wait_for(["Take 5 mg."])
                board.press(NEW_VISIT_PIN)
                encoder.wait_for(["Captions paused"])
            encoder.wait_for(["Captions unavailable"])
            seconds_until(lambda: board.colour == duty_cycles(MAGENTA))
        seconds_until(lambda: board.colour == (0, 0, 0) and not board.picture.getbbox())
        encoder.wait_for([])


def test_an_orderly_end_shows_the_patient_no_fault(tmp_path, monkeypatch):
    close = RoomLink.close
    monkeypatch.setattr(RoomLink, "close", lambda link: (close(link), time.sleep(1)))  # time to show one
    with EmulatedEncoder(tmp_path / "encoder") as encoder:
        with live_room(encoder=encoder_section(encoder)) as doctor:
            doctor.say(*said("Goodbye ."))
            encoder.wait_for(["Goodbye."])
        encoder.wait_for([])
        assert encoder.screen.history[-1] == "Goodbye."


@pytest.mark.parametrize(("fault", "remedy"), [("unplug", "plug"), ("stall", "resume")])
def test_a_lost_output_delays_no_other_and_returns_with_the_current_text(fault, remedy, log, tmp_path):
    lines = [" ".join([letter * 5] * 5) for letter in "abcdefghij"]
    with EmulatedEncoder(tmp_path / "good") as good, EmulatedEncoder(tmp_path / "bad") as bad:
        encoders = [encoder_section(bad), encoder_section(good)]
        with live_room(encoder=encoders, reading={"clear_seconds": 99}) as doctor:
            doctor.say(*said(lines[0]))
            bad.wait_for(lines[:1])
            getattr(bad, fault)()
            for n in range(1, len(lines)):
                doctor.say(*said(lines[n]))
                good.wait_for(lines[: n + 1][-3:])
            seconds_until(lambda: log)
            getattr(bad, remedy)()
            seconds_until(lambda: log[-1].endswith("works"))
            bad.wait_for(lines[-3:])
    assert not set(lines[3:-3]) & set(bad.screen.history)  # its own buffer may have held the first two
    assert all(str(bad.port) in line and "aaa" not in line for line in log)


def test_a_driver_that_hangs_or_crashes_holds_up_nothing_and_logs_no_speech(log, tmp_path):
    released = threading.Event()

    class Faulty(DeviceSettings):
        hangs: bool

        @property
        def path(self):
            return "nowhere"

        def layout(self):
            return Layout(2, lambda text: len(text) / 32)

        def open(self, report):
            return self

        def update(self, view):
            if self.hangs:
                released.wait()
            raise KeyError("secret")

        def close(self):
            pass

    faulty = ("hung screen", Faulty(hangs=True)), ("crashing screen", Faulty(hangs=False))
    with (
        EmulatedEncoder(tmp_path / "encoder") as encoder,
        live_room(*faulty, encoder=encoder_section(encoder)) as doctor,
    ):
        doctor.say(*said("Hello"))
        encoder.wait_for(["Hello"])
        seconds_until(lambda: len(log) == 2)
        assert log == [
            "crashing screen at nowhere: failed with KeyError",
            "hung screen at nowhere: Check the hung screen",
        ]
        released.set()


def test_a_box_that_could_never_be_started_is_refused(tmp_path):
    with pytest.raises(ConfigError, match="no pause button"):
        RoomService(Config, tmp_path / "room", tmp_path)


def test_the_sockets_are_private_and_have_one_owner(tmp_path_factory):
    folder, stop = tmp_path_factory.mktemp("s"), threading.Event()
    start = partial(RoomService, Config().starting_live, folder / "room", folder)
    first = start()
    assert [(folder / name).stat().st_mode & 0o777 for name in ("room", "control")] == [0o600, 0o660]
    with pytest.raises(DeviceError, match="another room"):
        start()
    stop.set()
    first.serve(stop, threading.Event())
    start().serve(stop, threading.Event())


def test_with_no_room_the_box_is_paused():
    assert RoomLink(Path("absent")).recogniser_control().live_since is None


def test_status_counts_held_sentences_and_shows_none_of_their_words(tmp_path):
    with EmulatedBoard(tmp_path / "board") as board:
        sections = {"board": {"port": str(board.port), "hold_pin": 12}, "review": {"hold": "all"}}
        with live_room(**sections) as doctor:

            def status():
                control = doctor.link._path.with_name("control")
                return CliRunner().invoke(app, ["status", "--control", str(control)]).output

            assert "State: live" in status()
            assert "Held" not in status()
            doctor.say(*said("Take warfarin . Rest ."))
            seconds_until(lambda: "Held: 2 to be sent by the doctor" in status())
            assert "warfarin" not in status()
