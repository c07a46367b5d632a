"""The demo in a terminal, with its page and its keys."""

import os
import re
import subprocess
import termios
import threading
from contextlib import suppress

from playwright.sync_api import expect

from tests.browser.tablet import button, say
from tools.lab.demo.staged_room import ask_for_code, is_listening, type_code
from tools.lab.emulators.running_box import TELECAPTION, seconds_until


def test_the_demo_offers_its_page_takes_keys_and_gives_the_terminal_back(new_page, virtual_card):
    ours, theirs = os.openpty()
    screen, before = bytearray(), termios.tcgetattr(theirs)

    def watch():
        with suppress(OSError):
            while more := os.read(ours, 65536):
                screen.extend(more)

    def shown(pattern):
        seconds_until(lambda: re.search(pattern, screen))
        return re.search(pattern, screen)[1].decode()

    threading.Thread(target=watch, daemon=True).start()
    environment = os.environ | virtual_card.environment | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    command = ["setsid", "--ctty", TELECAPTION, "demo"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as demo:
        try:
            port = int(shown(rb"http://127\.0\.0\.1:(\d+)\D"))
            seconds_until(lambda: is_listening(port))
            page = new_page(f"http://127.0.0.1:{port}")
            ask_for_code(page)
            type_code(page, shown(rb"Pairing code (\d{6})"))
            expect(page.locator("#blocks")).to_contain_text("morning")
            say(page, "Zebra")
            shown(rb"(Zebra)")
            os.write(ours, b"i")
            page.locator(".withdrawn").wait_for()
            os.write(ours, b"h")
            expect(button(page, "Everything")).to_have_attribute("aria-pressed", "true")
            os.write(ours, b"q")
            assert demo.wait(60) == 0
        finally:
            demo.kill()
    assert termios.tcgetattr(theirs) == before
    os.close(theirs)
    os.close(ours)
