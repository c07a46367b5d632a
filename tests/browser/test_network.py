"""What the page says of each request, when the network stalls or is reset."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from daemon.protocol.commands import Refusal
from daemon.room.visit.utterance import BlockState
from hw.device import Control
from tests.browser.relay import Relay
from tests.browser.tablet import (
    all_text,
    be_sure,
    button,
    hold,
    outcome,
    paired,
    press,
    retype,
    say,
    spoken,
    take_time_to_read,
    texts,
)
from tools.cli.commands.demo import temporary_page
from tools.lab.demo.page_picture import DOSE
from tools.lab.demo.staged_room import StagedRoom
from tools.lab.emulators.running_box import seconds_until


@pytest.fixture
def room():
    """It serves on another loopback address, so that the relay can be "localhost" on the same port."""
    with (
        temporary_page() as settings,
        StagedRoom(settings.model_copy(update={"address": "127.0.0.2"})) as room,
    ):
        yield room


@pytest.fixture
def relay(room):
    with closing(Relay(("127.0.0.1", room.page.port), (room.page.address, room.page.port))) as relay:
        yield relay


@pytest.fixture
def page(new_page, room, relay):
    return paired(new_page(f"http://localhost:{room.page.port}"), room)


def test_a_send_that_is_stalled_until_after_drop_never_reaches_the_patient(page, room, relay):
    hold(page, "Everything")
    room.recognise(*DOSE)
    spoken(page, "morning").wait_for()
    take_time_to_read(page)
    relay.is_stalled = True
    button(page, "Send").click()
    expect(outcome(page, "Sending: Send")).to_be_visible()
    expect(page.locator("#mode")).to_have_text("Offline")
    expect(outcome(page, "Not known: Send")).to_be_visible()
    button(page, "Drop").click()
    be_sure(page)
    expect(outcome(page, "Not done: Drop.*nothing was sent")).to_be_visible()
    relay.is_stalled = False
    expect(outcome(page, "Not done: Send")).to_be_visible()
    seconds_until(lambda: room.view.answers.latest[-1].refusal is Refusal.TOO_LATE)
    assert "14 mg" in texts(room, BlockState.HELD)
    assert not room.view.log.utterances[0].last_shown


def test_edits_lost_in_a_reset_each_fail_and_can_be_made_again(page, room, relay):
    room.recognise(*DOSE)
    spoken(page, "morning").wait_for()
    relay.is_stalled = True
    retype(page, "14 mg", "45", "Amount")
    say(page, "Rest well")
    expect(outcome(page, "Sending")).to_have_count(2)
    relay.reset()
    expect(outcome(page, "Not known")).to_have_count(2)
    relay.is_stalled = False
    expect(outcome(page, "Not done.*did not reach the box")).to_have_count(2)
    assert room.view.log.caption.count("14") == 1
    for name, label, typed in [
        ("Dose", "Amount", "45"),
        ("Typed line", "A line for the patient", "Rest well"),
    ]:
        outcome(page, name).get_by_text("Edit again").press("Enter")
        expect(page.get_by_label(label)).to_have_value(typed)
        page.get_by_label(label).press("Enter")
        expect(outcome(page, f"Done: {name}")).to_be_visible()
    assert texts(room, BlockState.SHOWN) == "Take|45 mg|of|prednisolone|each|morning|.|Rest|well".split("|")


def test_an_edit_whose_answer_was_lost_is_found_to_be_done_once(page, room, relay):
    relay.loses_answers = True
    say(page, "Rest")
    seconds_until(lambda: texts(room, BlockState.SHOWN))
    expect(outcome(page, "Sending")).to_be_visible()
    relay.reset()
    relay.loses_answers = False
    expect(outcome(page, "Done: Typed line")).to_be_visible()
    assert texts(room, BlockState.SHOWN) == ["Rest"]


def test_a_line_for_the_last_visit_fails_aloud_and_its_words_are_forgotten(page, room, relay):
    visit = room.view.log.visit
    relay.is_stalled = True
    say(page, "Your biopsy is back")
    room.press(Control.NEW_VISIT)
    seconds_until(lambda: room.view.log.visit != visit)
    relay.is_stalled = False
    expect(outcome(page, "Not done: Typed line. That")).to_be_visible()
    assert "biopsy" not in all_text(page)
    assert not room.view.log.blocks
    press(page, "Dismiss")
    expect(outcome(page, ".")).to_have_count(0)


def test_a_request_that_a_restarted_box_has_no_record_of_is_not_known(page, room, relay):
    relay.is_stalled = True
    say(page, "Rest")
    room.__exit__()
    relay.reset()
    page.wait_for_timeout(1000)  # views are dated to the second
    room.__enter__()
    relay.is_stalled = False
    expect(outcome(page, "Not known: Typed line.*no record")).to_be_visible()
