"""The page against the two real processes, with sound in and the emulated encoder out."""

import os
import re
import signal

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from daemon.asr.timing import RATE
from hw.panel.status_picture import LETTER_HEIGHT, LETTER_WIDTH, status_font
from tests.browser.tablet import (
    MARKUP,
    all_text,
    assert_stores_nothing,
    button,
    hold,
    retype,
    say,
    spoken,
    take_time_to_read,
)
from tests.support import DEMO, GREETING
from tests.system.daemon.test_both_processes import new_clinic
from tools.cli.commands.demo import free_port
from tools.lab.demo.staged_room import ask_for_code, type_code
from tools.lab.emulators.running_box import seconds_until

PRESCRIPTION = DEMO[int(29.5 * RATE) : 37 * RATE]
OPENS_A_SOCKET = """() => new Promise((answer) => {
    const socket = new WebSocket(`ws://${location.host}/live`);
    socket.onopen = () => answer(true);
    socket.onclose = () => answer(false);
})"""


def code_on(picture):
    """Six digits side by side, each exactly as the display's font draws it."""
    cells = np.lib.stride_tricks.sliding_window_view(np.pad(picture, 2), (LETTER_HEIGHT, LETTER_WIDTH))
    letters = np.full(cells.shape[:2], " ")
    for digit in "0123456789":
        glyph = Image.new("1", (LETTER_WIDTH, LETTER_HEIGHT))
        ImageDraw.Draw(glyph).text((0, 0), digit, "white", status_font())
        letters[(cells == np.asarray(glyph)).all(axis=(2, 3))] = digit
    lines = ("".join(row[left::LETTER_WIDTH]) for row in letters for left in range(LETTER_WIDTH))
    return next(iter(re.findall(r"\d{6}", " ".join(lines))), "")


@pytest.fixture
def box(tmp_path_factory, store):
    with new_clinic(tmp_path_factory, store) as box:
        port = free_port()
        box.address = f"http://127.0.0.1:{port}"
        box.config.write_text(f"{box.config.read_text()}[[page]]\nport = {port}\n")
        box.start()
        box.begin_visit()
        yield box


def test_a_doctor_pairs_corrects_holds_sends_and_reconnects_and_a_stranger_is_refused(box, new_page):
    def ever_shown():
        return " ".join(box.encoder.screen.history)

    def wait_for_patient(text):
        box.encoder.wait_until(lambda: re.search(text, " ".join(box.encoder.rows)), timeout_s=60)

    page = new_page(box.address)
    ask_for_code(page)
    readings = []  # the display may be caught half drawn, so the good reading is kept
    seconds_until(lambda: readings.append(code_on(box.board.picture)) or readings[-1])
    type_code(page, code := readings[-1])
    expect(page.locator("#mode")).to_have_text("Live")

    assert box.hears_the_greeting()
    spoken(page, "today").tap()
    page.get_by_label("The right word").fill("tonight")
    button(page, "Replace").tap()
    wait_for_patient("Correction.*you in +tonight")  # a change of style takes a cell
    assert "today" not in " ".join(box.encoder.rows)

    stranger = new_page(box.address)
    type_code(stranger, code)
    expect(stranger.get_by_role("alert")).to_contain_text("No code is showing")
    assert not stranger.evaluate(OPENS_A_SOCKET)
    assert page.evaluate(OPENS_A_SOCKET)
    assert "tonight" not in all_text(stranger)

    hold(page, "Everything")
    box.play(PRESCRIPTION, 0 * GREETING)
    wait_for_patient("Doctor is checking")
    retype(page, "500 mg", "250", "Amount")
    expect(page.locator(".held").last).to_contain_text("food")

    os.killpg(box.room.process.pid, signal.SIGSTOP)
    expect(page.locator("#message")).to_contain_text("out of date")
    os.killpg(box.room.process.pid, signal.SIGCONT)
    expect(page.locator("#mode")).to_have_text("Live")
    spoken(page, "250 mg").scroll_into_view_if_needed()
    assert "amoxicillin" not in ever_shown()

    while button(page, "Send all").is_visible():  # it brings into sight whatever has yet to be read
        take_time_to_read(page)
        page.locator("#send-all").dispatch_event("click")
    wait_for_patient("250 mg.*amoxicillin")
    assert "500" not in ever_shown()

    say(page, MARKUP)
    wait_for_patient(re.escape(MARKUP))
    assert page.locator("img").count() == 0
    assert_stores_nothing(page)

    box.room.process.terminate()
    box.room.process.wait(30)
    expect(page.locator("#mode")).to_have_text("Offline")
    box.room.start()
    expect(page.locator("#mode")).to_have_text("Live")
    expect(page.locator("#blocks")).to_contain_text("amoxicillin")  # the visit survives a restart
    say(page, "Goodbye")
    wait_for_patient("Goodbye")
    box.begin_visit()
    expect(page.locator("#blocks")).not_to_contain_text("Goodbye")
    assert not re.search("tonight|amoxicillin", all_text(page))
