"""A real room and page, with made-up words in place of recognition, and a headless browser to see them."""

import re
import shutil
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from playwright.sync_api import Browser, Page, sync_playwright

from daemon.config import Config
from daemon.protocol.events import Event, SegmentEnd, Stake, Word
from daemon.protocol.recogniser import RecogniserUpdate, RoomLink
from daemon.recogniser.live import HISS_DB
from daemon.room.main import room_in_this_process
from daemon.room.visit.view import RoomView
from daemon.settings import PageSettings
from hw.device import Control, DeviceSettings, Report, Wait
from hw.errors import DeviceError
from hw.views import Layout, View
from tools.lab.emulators.running_box import seconds_until

OFFLINE = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
UPDATE_S = 0.1


def word(text: str, confidence: float = 0.99, stake: Stake | None = None, *rivals: str) -> Word:
    """A word event, which is doubtful if it has both a stake and rivals."""
    return Word(text, 0, 0, 0, confidence, stake=stake, doubtful=bool(stake and rivals), rivals=rivals)


def words(*parts: str | Word) -> list[Event]:
    return [each for part in parts for each in (map(word, part.split()) if isinstance(part, str) else [part])]


def sentence(*parts: str | Word, mark: str = ".") -> list[Event]:
    return [*words(*parts), Word(mark, 0, 0, 0), SegmentEnd(0)]


class Onlooker:
    """The patient's output, the doctor's display and the buttons, in one device."""

    view = RoomView()
    press: Report

    def update(self, view: View) -> Wait:
        assert isinstance(view, RoomView)
        self.view = view
        return Wait()

    def close(self) -> None:
        pass


class OnlookerSettings(DeviceSettings, arbitrary_types_allowed=True):
    device: Onlooker

    @property
    def path(self) -> str:
        return "memory"

    def layout(self) -> Layout:
        return Layout(3, lambda text: len(text) / 35, pinned_rows=3)

    def open(self, report: Report) -> Onlooker:
        self.device.press = report
        return self.device


class StagedRoom:
    """A room that runs inside a `with`. Entering it again acts as a restart of the box."""

    def __init__(self, page: PageSettings, config: Config | None = None) -> None:
        self.page, self._config = page, (config or Config()).starting_live()

    def __enter__(self) -> "StagedRoom":
        self._onlooker, self._running, stop = Onlooker(), ExitStack(), threading.Event()
        devices = [("screen", OnlookerSettings(device=self._onlooker)), ("page", self.page)]
        self._link: RoomLink = self._running.enter_context(room_in_this_process(self._config, devices))
        update = threading.Thread(target=self._keep_alive, args=[stop])
        update.start()
        self._running.callback(update.join)
        self._running.callback(stop.set)
        seconds_until(lambda: self._link.recogniser_control().live_since and self.view.status.mode == "Live")
        seconds_until(lambda: is_listening(self.page.port, self.page.address))
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @property
    def view(self) -> RoomView:
        return self._onlooker.view

    def recognise(self, *events: Event) -> None:
        self._link.send(
            RecogniserUpdate(
                self._link.recogniser_control().stream, time.monotonic(), lapel_db=HISS_DB, events=events
            )
        )

    def press(self, control: Control) -> None:
        self._onlooker.press(control)

    def code(self) -> str:
        seconds_until(lambda: code_in(self.view))
        return code_in(self.view)

    def _keep_alive(self, stop: threading.Event) -> None:
        while not stop.wait(UPDATE_S):
            self.recognise()


def code_in(view: View) -> str:
    return "".join(re.findall(r"\d{3} ?\d{3}", view.status.message))


def is_listening(port: int, address: str = "127.0.0.1") -> bool:
    with suppress(ConnectionError), socket.create_connection((address, port)):
        return True
    return False


@contextmanager
def headless_chromium() -> Iterator[Browser]:
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise DeviceError("chromium is not on the PATH; run tools/dev setup")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE.split())


def ask_for_code(page: Page) -> None:
    page.get_by_role("button", name="Show a code").click()
    page.get_by_text("Type the code").wait_for()


def type_code(page: Page, code: str) -> None:
    page.get_by_label("The code").fill(code)
    page.get_by_label("A name").fill("Room 3 tablet")
    page.get_by_role("button", name="Pair", exact=True).press("Enter")
