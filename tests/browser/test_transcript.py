from playwright.sync_api import expect

from daemon.config import Config
from hw.device import Control
from hw.views import Saving
from tests.browser.tablet import be_sure, button
from tests.browser.test_looks import assert_usable
from tools.cli.commands.demo import temporary_page
from tools.lab.demo.staged_room import StagedRoom, ask_for_code, type_code


def test_two_taps_turn_it_on_and_a_new_visit_turns_it_off(new_page, tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    with temporary_page() as settings, StagedRoom(settings, Config(transcripts={"allowed": True})) as room:
        ask_for_code(page := new_page(room.page.path))
        type_code(page, room.code())
        button(page, "Save a transcript").click()
        assert room.view.status.saving is Saving.OFF
        be_sure(page)
        expect(page.locator("#stop-saving")).to_be_visible()
        expect(page.locator(".rows")).to_have_text("[Transcript is being saved]")
        assert_usable(page)
        room.press(Control.NEW_VISIT)
        expect(button(page, "Save a transcript")).to_be_visible()
        assert_usable(page)
    assert len(list(tmp_path.glob("transcripts/*.jsonl"))) == 1
