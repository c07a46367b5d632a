"""Times the room, from the recogniser's socket to the picture and to the light."""

import os
import select
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice

import numpy as np
from pydantic import InstanceOf

from daemon.config import Config
from daemon.protocol.events import Event, Rate, Word
from daemon.protocol.recogniser import RecogniserUpdate
from daemon.room.devices import Devices
from daemon.room.main import room_in_this_process
from hw.device import Device, DeviceSettings, Report, Wait
from hw.panel.tower_light import ON, Lamps
from hw.video.band import Look
from hw.views import Layout, View
from tools.cli.bench.picture import PATIENCE_S, Watched, spread_ms

SPEECH = "Take|25 mg|of|metoprolol|twice|a|day|with|food|Call|us|if|you|feel|dizzy|or|faint".split("|")
LAST_WORDS = "food", "faint"
SETTLING_S = 1.5

Say = Callable[..., float]  # sends events, and gives the time at which it did


class _OpenDevice(DeviceSettings):
    """Puts a device that is already open into the room."""

    watched: InstanceOf[Watched]

    @property
    def path(self) -> str:
        return "memory"

    def layout(self) -> Layout:
        return Look().layout()

    def open(self, report: Report) -> Device:
        return self

    def update(self, view: View) -> Wait:
        return self.watched.device.update(view)

    def close(self) -> None:
        """The device's owner closes it."""


@contextmanager
def _room(config: Config, devices: Devices = ()) -> Iterator[Say]:
    with room_in_this_process(config.starting_live(), devices) as link:

        def say(*events: Event) -> float:
            link.send(
                RecogniserUpdate(
                    link.recogniser_control().stream, sent := time.monotonic(), lapel_db=-20, events=events
                )
            )
            return sent

        _keep_silent(say, SETTLING_S)
        yield say


def _keep_silent(say: Say, seconds: float) -> None:
    for _ in range(round(10 * seconds)):
        say()
        time.sleep(0.1)


def word_to_picture(watched: Watched, words: int = 60) -> dict[str, float]:
    """The delay from a word to its pixels, at 150 words a minute, with a full band and a pinned dose."""
    delays, pauses = [], np.random.default_rng(0).uniform(0.3, 0.5, words)
    with _room(Config(), [("picture", _OpenDevice(watched=watched))]) as say:
        for text, pause in zip(islice(cycle(SPEECH), words), pauses, strict=True):
            sent = say(*(Word(each, 0, 0, 0) for each in ([text, "."] if text in LAST_WORDS else [text])))
            while (changed := watched.next_change()) < sent:
                pass
            delays.append(changed - sent)
            time.sleep(pause)
    return spread_ms(delays)


def rate_to_light(changes: int = 20) -> dict[str, float]:
    """The delay from a new speech rate to its lamp's command, with a pseudo-terminal for a tower light."""
    delays, words = [], cycle(SPEECH)
    light, port = os.openpty()
    with (
        os.fdopen(light, "rb", buffering=0) as commands,
        os.fdopen(port, "rb"),
        _room(Config.model_validate({"tower_light": {"port": os.ttyname(port)}})) as say,
    ):
        for rate, lamp in islice(cycle([(240, Lamps.RED), (100, Lamps.GREEN)]), changes):
            termios.tcflush(light, termios.TCIFLUSH)
            sent, received = say(Word(next(words), 0, 0, 0), Rate(rate, 0)), b""
            while ON + lamp not in received:
                if time.monotonic() > sent + PATIENCE_S:
                    raise TimeoutError("the light did not change")
                if select.select([light], [], [], 0.1)[0]:
                    received = commands.read(64)
                else:
                    say()
            delays.append(time.monotonic() - sent)
            for _ in range(4):
                _keep_silent(say, 0.3)
                say(Word(next(words), 0, 0, 0), Rate(rate, 0))
    return spread_ms(delays)


@contextmanager
def running_in_background(command: list[str]) -> Iterator[None]:
    """Run a command repeatedly during the block, to load the machine as recognition would."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None and not stop.wait(0.2):
                    pass
                process.kill()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
