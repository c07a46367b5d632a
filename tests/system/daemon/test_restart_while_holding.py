"""The room's real process, killed while it holds text. The test stands in for the recogniser."""

import signal
import time
from contextlib import closing

import pytest

from daemon.protocol.recogniser import RecogniserUpdate, RoomLink
from daemon.room.room import HELD_TEXT_LOST
from tests.support import said, telecaption
from tests.support.serving import free_port
from tools.lab.emulators.running_box import RunningBox, seconds_until

CONFIG = '[visit]\nstart_paused = false\n[review]\nhold = "all"\n[[page]]\nport = {port}\n'


@pytest.fixture
def holding(tmp_path_factory):
    box = RunningBox(tmp_path_factory.mktemp("box"), CONFIG.format(port=free_port()), {})
    with closing(box), closing(RoomLink(box.folder / "room")) as link:

        def recognise(text=""):
            stream = link.recogniser_control().stream
            link.send(RecogniserUpdate(stream, time.monotonic(), lapel_db=-30, events=tuple(said(text))))
            return box.ask("words")

        box.room.start()
        seconds_until(lambda: link.recogniser_control().live_since)
        recognise("Take zorvex 5 mg .")
        seconds_until(lambda: recognise().sentences_held)
        box.recognise = recognise
        yield box


def restart(box, number):
    box.room.process.send_signal(number)
    box.room.process.wait()
    box.room.start()
    seconds_until(lambda: not box.recognise().fault)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_held_text_outlasts_restarts_and_reaches_no_file(holding, number):
    for _ in range(2):
        restart(holding, number)
    status = holding.recognise()
    assert (status.sentences_held, len(holding.room.stored)) == (1, 1)
    assert "zorvex" in status.caption
    assert not any(b"zorvex" in path.read_bytes() for path in holding.folder.rglob("*") if path.is_file())


def test_status_warns_of_held_text_that_the_store_did_not_keep(holding):
    holding.room.stored.clear()
    restart(holding, signal.SIGKILL)
    assert (holding.recognise().sentences_held, holding.recognise().warning) == (0, HELD_TEXT_LOST)
    assert HELD_TEXT_LOST in (status := telecaption("status", "--control", holding.control)).stdout
    assert status.returncode
