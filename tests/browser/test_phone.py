"""The page on small screens."""

import pytest
from playwright.sync_api import expect

from daemon.protocol.events import Stake
from daemon.room.visit.utterance import BlockState
from tests.browser.tablet import (
    PHONE,
    SIDEWAYS,
    TABLET,
    button,
    hold,
    outcome,
    press,
    spoken,
    take_time_to_read,
    texts,
)
from tools.lab.demo.staged_room import sentence, word

CHOICES = [f"{amount} micrograms" for amount in (25, 50, 75, 100, 150)]
LINES = """(word) => {
    const range = document.createRange();
    range.selectNodeContents(word);
    return range.getClientRects().length;
}"""


@pytest.mark.parametrize("size", [PHONE, SIDEWAYS, TABLET], ids=str)
def test_a_doubtful_dose_its_editor_and_a_refusal_are_all_in_view(page, room, size):
    page.set_viewport_size(size)
    room.recognise(*sentence("Take", word("15 micrograms", 0.5, Stake.NUMBER, *CHOICES)))
    room.recognise(*(each for n in range(12) for each in sentence(f"Line {n}")))
    expect(spoken(page, "11")).to_be_in_viewport()
    expect(doubt := button(page, "Check 15 micrograms")).to_be_in_viewport(ratio=1)
    doubt.tap()
    expect(page.locator("#choices button")).to_have_count(5)
    for control in page.locator("#dose input, #dose button, #actions button, #close").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    page.get_by_label("Unit").fill("")
    press(page, "Set")
    expect(outcome(page, "Not done")).to_be_in_viewport(ratio=0.99)
    press(page, "Edit again")
    press(page, "50 micrograms")
    expect(page.locator("#doubts")).to_be_hidden()


def test_a_long_drug_name_stays_on_one_line(page, room):
    page.set_viewport_size(PHONE)
    hold(page, "Everything")
    names = ["hydrochlorothiazide", "methylprednisolone", "phenoxymethylpenicillin"]
    room.recognise(*sentence(*(word(name, 0.99, Stake.DRUG) for name in names)))
    assert [spoken(page, name).evaluate(LINES) for name in names] == [1, 1, 1]


def test_send_all_takes_one_tap_a_screenful(page, room):
    page.set_viewport_size(PHONE)
    hold(page, "Everything")
    room.recognise(*(each for n in range(10) for each in sentence(f"Take this one with food on day {n}")))
    spoken(page, "9").wait_for()
    fitting = page.evaluate("Math.floor(scroller.clientHeight / blocks.firstChild.offsetHeight)")
    assert fitting >= 3
    for sent in range(fitting, 10 + fitting, fitting):
        take_time_to_read(page)
        button(page, "Send all").tap()
        expect(page.locator(".block.shown")).to_have_count(min(sent, 10))
    assert not texts(room, BlockState.HELD)
