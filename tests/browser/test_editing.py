"""Doses, passages, double taps, and what the page says that the patient sees."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from daemon.protocol.events import Stake, Word
from daemon.room.visit.utterance import BlockState
from daemon.room.visit.view import PatientOutput
from daemon.room.web import page_socket
from daemon.room.web.messages import view_message
from tests.browser.tablet import (
    be_sure,
    button,
    hold,
    outcome,
    paired,
    pause,
    press,
    retype,
    say,
    spoken,
    texts,
)
from tests.support import needs_shared
from tools.lab.demo.page_picture import DOSE
from tools.lab.demo.staged_room import sentence, word, words
from tools.lab.measure import yardstick


def dose_fields(page):
    return [page.get_by_label(name, exact=True).input_value() for name in ("Count", "Amount", "Unit")]


@needs_shared
def test_the_recognisers_own_doses_are_edited_part_by_part_and_offer_whole_doses(
    page, room, models, tmp_path
):
    wav = yardstick.stage("office", yardstick.SHARED / "corpus/instructions/john.mp3", tmp_path)
    events = models.pipeline().replay([yardstick.Staged.read(wav).first(36).sound.astype("float32")])
    room.recognise(*(each for each in events if isinstance(each, Word)))
    for heard in ["25 mg", "two 200 mg", "0.5 mg", "112 micrograms", "14 units"]:
        spoken(page, heard).press("Enter")
        assert " ".join(dose_fields(page)).strip() == heard
        for choice in page.locator("#choices button").all_inner_texts():
            assert choice.split()[-1] in ("mg", "micrograms", "units")
            assert choice.split()[-2][0].isdigit()
    press(page, "40 units")
    for old, part, typed in [("two 200 mg", "Count", "3"), ("three 200 mg", "Amount", "400")]:
        retype(page, old, typed, part)
    expect(page.locator(".pinned")).to_contain_text("Inject 40 units")
    spoken(page, "three 400 mg").wait_for()
    assert {"40 units", "three 400 mg"} <= set(texts(room, BlockState.SHOWN))


def test_a_dose_in_two_words_keeps_the_parts_that_are_not_changed(page, room):
    room.recognise(*sentence("Take", word("14", 0.5, Stake.NUMBER, "40"), "mg daily"))
    spoken(page, "mg").press("Enter")
    assert dose_fields(page) == ["", "14", "mg"]
    press(page, "40 mg")
    expect(page.locator(".rows")).to_contain_text("Take 40 mg daily")
    for old, part, typed in [("40 mg", "Amount", ".5"), ("0.5 mg", "Unit", "mL"), ("0.5 mL", "Unit", "")]:
        retype(page, old, typed, part)
    expect(outcome(page, "Not done.*both a number and a unit")).to_be_visible()
    assert texts(room, BlockState.SHOWN) == ["Take", "0.5 mL", "daily", "."]


def test_an_unusual_dose_goes_only_if_the_doctor_insists(page, room):
    say(page, "Take 5000 mg of warfarin")
    expect(outcome(page, "Not done.*not a usual dose")).to_be_visible()
    assert not room.view.log.blocks
    press(page, "Send anyway")
    expect(page.locator(".typed")).to_contain_text("warfarin")
    expect(outcome(page, "Not done")).to_have_count(0)


def test_an_edit_of_words_that_another_page_changed_reopens_on_the_new_words(page, new_page, room):
    room.recognise(*DOSE)
    spoken(page, "14 mg").click()
    page.get_by_label("Count").fill("2")
    retype(paired(new_page(room.page.path), room), "14 mg", "40", "Amount")
    spoken(page, "40 mg").wait_for()
    press(page, "✓ It is right")
    outcome(page, "Not done.*have changed").get_by_text("Edit again").click()
    assert dose_fields(page) == ["2", "40", "mg"]
    press(page, "Set")
    expect(spoken(page, "two 40 mg")).to_be_visible()


def test_a_not_is_inserted_and_a_stop_removed_across_two_sentences(page, room):
    room.recognise(*sentence("Do"), *sentence("Take", word("500 mg", 0.99, Stake.NUMBER), "today"))
    spoken(page, "today").click()
    press(page, "Edit sentence")
    expect(button(page, "+ Sentence after")).to_be_disabled()
    press(page, "+ Sentence before")
    expect(field := page.get_by_label("The right text")).to_have_value("Do. Take 500 mg today.")
    field.fill("Do not take 500 mg today.")
    field.press("Enter")
    expect(page.locator(".block")).to_have_count(1)
    expect(page.locator(".rows")).to_contain_text("Do not take 500 mg")
    expect(page.locator(".rows mark").first).to_contain_text("not")


def test_words_spoken_since_a_sentence_was_opened_are_kept(page, room):
    room.recognise(*words("Take it"))
    spoken(page, "it").click()
    press(page, "Edit sentence")
    room.recognise(*sentence("only once"), *sentence("Rest"))
    spoken(page, "Rest").wait_for()
    press(page, "+ Sentence after")
    expect(page.get_by_label("The right text")).to_have_value("Take it only once.")


def test_a_refused_passage_reopens_beside_what_now_stands(page, new_page, room):
    room.recognise(*DOSE)
    spoken(page, "each").click()
    press(page, "Edit sentence")
    retype(paired(new_page(room.page.path), room), "morning", "night")
    spoken(page, "night").wait_for()
    page.get_by_label("The right text").fill("Stop it.")
    press(page, "Replace")
    press(page, "Edit again")
    expect(page.locator("#current")).to_contain_text("each night.")
    expect(page.get_by_label("The right text")).to_have_value("Stop it.")


def test_a_double_tap_confirms_nothing_and_a_withdrawal_can_be_undone(page, room):
    room.recognise(*DOSE)
    for name in ("Unpair", "Withdraw"):
        button(page, name).dblclick(delay=60)
    expect(button(page, "Sure?")).to_have_count(2)
    pause(page)
    page.locator(".withdraw").click()
    page.locator(".withdrawn").wait_for()
    expect(page.locator(".rows")).to_contain_text("Ignore")
    pause(page)
    button(page, "Undo").click()
    expect(page.locator(".shown")).to_contain_text("prednisolone")


def test_a_double_tap_misses_the_button_that_comes_under_the_finger(page, room):
    room.recognise(*DOSE)
    button(page, "Withdraw").click()
    page.evaluate("""addEventListener("click", ({ timeStamp }) => (window.tappedAt ??= timeStamp), true)""")
    be_sure(page)
    button(page, "Undo").evaluate("""(undo) => {
        const { x, y, width, height } = undo.getBoundingClientRect();
        const tap = new MouseEvent("click", { detail: 2, clientX: x + width / 2, clientY: y + height / 2 });
        undo.dispatchEvent(Object.defineProperty(tap, "timeStamp", { value: tappedAt + 300 }));
    }""")
    hold(page, "Everything")  # the box has now had whatever went before
    assert "prednisolone" in texts(room, BlockState.WITHDRAWN)


def test_held_text_says_what_the_patient_saw_of_it(page, room):
    hold(page, "Doubtful doses and drugs")
    room.recognise(*words("Take", word("25 mg", 0.99, Stake.NUMBER), "of"))
    expect(page.locator(".rows")).to_contain_text("25 mg of")
    room.recognise(*sentence(word("metoprolol", 0.5, Stake.DRUG, "misoprostol")))
    expect(page.locator(".held .note")).to_have_text("The patient saw “Take 25 mg of”")
    expect(page.locator("#message")).to_contain_text("the patient saw its start")


@pytest.mark.parametrize(
    ("working", "expected"), [([], "no output"), ([True, False], "Not working: output 1")]
)
def test_a_missing_or_broken_output_is_told(page, room, monkeypatch, working, expected):
    def with_outputs(view):
        outputs = (
            PatientOutput(f"output {n}", view.outputs[0].frame, str.upper, each)
            for n, each in enumerate(working)
        )
        return view_message(replace(view, outputs=tuple(outputs)))

    monkeypatch.setattr(page_socket, "view_message", with_outputs)
    room.recognise(*sentence("Rest"))
    expect(page.locator("#outputs")).to_contain_text(expected)
    expect(page.locator(".rows")).to_have_text(["REST."] * sum(working))
