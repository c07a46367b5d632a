"""The page in Chromium, against a real room that hears made-up words."""

import json
import random
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from daemon.protocol.commands import LONGEST_LINE, LONGEST_WORD
from daemon.protocol.events import Stake, Unclear
from daemon.protocol.ids import new_id
from daemon.room.visit.utterance import BlockState
from hw.device import Control
from tests.browser.tablet import (
    MARKUP,
    all_text,
    assert_stores_nothing,
    be_sure,
    button,
    hold,
    outcome,
    press,
    retype,
    say,
    spoken,
    take_time_to_read,
    texts,
)
from tools.lab.demo.page_picture import DOSE, OPENING
from tools.lab.demo.staged_room import ask_for_code, sentence, type_code, word, words


class Network:
    """Between the page and the box, under a clock that the test can put forward."""

    def __init__(self, page):
        self.is_cut, self.sent = False, []
        page.clock.install()
        page.route_web_socket(re.compile("/live"), self._join)
        page.reload()
        expect(page.locator("#mode")).to_have_text("Live")

    def _join(self, near):
        def outward(message):
            self.sent.append(json.loads(message))
            far.send(message)

        far = near.connect_to_server()
        near.on_message(outward)
        far.on_message(lambda message: None if self.is_cut else near.send(message))


def test_pairing_explains_a_wrong_code_and_unpairing_takes_the_text(new_page, room):
    room.recognise(*DOSE)
    page = new_page(room.page.path)
    ask_for_code(page)
    type_code(page, f"{(int(room.code()) + 1) % 10**6:06}")
    expect(page.get_by_role("alert")).to_contain_text("not the code")
    assert "prednisolone" not in all_text(page)
    type_code(page, room.code())
    spoken(page, "prednisolone").click()
    button(page, "Unpair").click()
    be_sure(page)
    expect(page.get_by_role("alert")).to_contain_text("no longer paired")
    assert "prednisolone" not in all_text(page)


def test_an_expired_code_is_no_longer_asked_for(new_page, room, monkeypatch):
    monkeypatch.setattr("daemon.room.web.codes.LIFE_S", 1.5)
    ask_for_code(page := new_page(room.page.path))
    expect(page.get_by_role("alert")).to_have_text("That code has expired. Ask for a new one.")


def test_a_page_too_many_says_so_and_connects_when_another_closes(page, room, monkeypatch):
    monkeypatch.setattr("daemon.room.web.site.MOST_PAGES", 1)
    (extra := page.context.new_page()).goto(room.page.path)
    expect(extra.locator("#message")).to_contain_text("Too many pages")
    page.close()
    expect(extra.locator("#mode")).to_have_text("Live")


def test_a_revoked_page_loses_its_text(page, room):
    room.recognise(*DOSE)
    spoken(page, "prednisolone").wait_for()
    (room.page.state / "pairings.json").unlink()
    expect(page.get_by_role("alert")).to_contain_text("no longer paired")
    assert "prednisolone" not in all_text(page)


def test_two_taps_correct_a_dose_and_a_word_can_be_confirmed_or_deleted(page, room):
    room.recognise(*DOSE, *sentence("It is", word("not", 0.4, Stake.NEGATION, "now"), "very urgent"))
    expect(page.locator("#message")).to_contain_text("Please check “14 mg”, “not”")
    button(page, "14 mg, unsure, doubtful").tap()
    button(page, "40 mg").tap()
    expect(button(page, "40 mg, corrected")).to_be_visible()
    expect(page.locator(".rows")).to_contain_text("40 mg")
    spoken(page, "not").tap()
    button(page, "✓ It is right").tap()
    expect(button(page, "not, corrected")).to_be_visible()
    spoken(page, "very").tap()
    button(page, "Delete it").tap()
    expect(button(page, "deleted")).to_be_visible()
    button(page, "Withdraw").last.tap()
    assert not texts(room, BlockState.WITHDRAWN)
    be_sure(page)
    expect(page.locator(".withdrawn")).to_contain_text("urgent")


def test_a_typed_word_is_stored_only_if_the_offer_is_taken(page, room):
    room.recognise(*DOSE)
    for old, new, answer in [
        ("prednisolone", "Blixam", "No thanks"),
        ("Blixam", "Zorvex", "Add to the list"),
    ]:
        retype(page, old, new)
        expect(page.locator("#offer")).to_contain_text(
            re.compile(f"{new}.*Never add a patient.*stored", re.S)
        )
        page.get_by_label("Its kind").select_option("medicine")
        press(page, answer)
    expect(outcome(page, "is now stored")).to_be_visible()
    stored = (room.page.clinic_dir / "words.json").read_text().lower()
    assert "zorvex" in stored
    assert "blixam" not in stored


def test_each_new_word_is_offered_and_only_a_known_class_is_chosen(page, room):
    room.recognise(*DOSE)
    retype(page, "prednisolone", "Blixam with apixaban")
    for offered, kind in [("apixaban.*1 more", "medicine"), ("Blixam", "")]:
        expect(page.locator("#offered")).to_contain_text(re.compile(offered))
        expect(page.get_by_label("Its kind")).to_have_value(kind)
        press(page, "No thanks")
    expect(page.locator("#offer")).to_be_hidden()


def test_markup_stays_text_and_refused_text_is_given_back(page, room):
    room.recognise(*sentence("Take", word("this", 0.5, None, MARKUP)))
    spoken(page, "this").click()
    expect(button(page, MARKUP)).to_be_visible()
    say(page, MARKUP)
    expect(page.locator(".typed")).to_contain_text("onerror=alert(1)>")
    assert page.locator("img").count() == 0
    for label, longest in [("The right word", LONGEST_WORD), ("A line for the patient", LONGEST_LINE)]:
        page.get_by_label(label).fill("x" * (longest + 1))
        page.keyboard.press("Enter")
        outcome(page, f"at most {longest}").get_by_text("Edit again").press("Enter")
        expect(page.get_by_label(label)).to_have_value("x" * (longest + 1))


def test_send_leaves_a_word_that_came_after_the_finger_went_down(page, room):
    hold(page, "Everything")
    room.recognise(*sentence("Take one"))
    spoken(page, "one").wait_for()
    take_time_to_read(page)
    button(page, "Send all").hover()
    page.mouse.down()
    room.recognise(*sentence("Stop aspirin"))
    spoken(page, "aspirin").wait_for()
    take_time_to_read(page)
    page.mouse.up()
    expect(page.locator(".rows")).to_contain_text("Take one")
    assert texts(room, BlockState.HELD) == ["Stop", "aspirin", "."]
    button(page, "Drop").click()
    be_sure(page)
    expect(page.locator(".withdrawn")).to_contain_text("aspirin")
    expect(page.locator(".rows")).not_to_contain_text("aspirin")


def test_send_leaves_a_word_that_came_a_moment_before_the_tap(page, room):
    hold(page, "Everything")
    page.evaluate("""new MutationObserver((_, observer) => {
        observer.disconnect();
        const event = new MouseEvent("click");
        requestAnimationFrame(() => setTimeout(() => document.querySelector(".send").dispatchEvent(event)));
    }).observe(document.querySelector("#blocks"), {childList: true})""")
    room.recognise(*DOSE)
    expect(page.locator("#message")).to_contain_text("not had time to see")
    assert not texts(room, BlockState.SHOWN)
    take_time_to_read(page)
    button(page, "Send").click()
    expect(page.locator(".rows")).to_contain_text("prednisolone")


def test_a_forgotten_hold_is_recalled_and_with_reduced_motion_does_not_pulse(page, room, monkeypatch):
    monkeypatch.setattr("daemon.room.visit.log.OVERDUE_S", 0)
    hold(page, "Doubtful doses and drugs")
    room.recognise(*DOSE)
    expect(page.locator("#message")).to_contain_text("still waiting")
    expect(page.locator("#banner")).to_have_css("animation-name", "remind")
    page.emulate_media(reduced_motion="reduce")
    expect(page.locator("#banner")).to_have_css("animation-name", "none")


def test_a_visit_that_ends_in_silence_leaves_only_held_text_and_a_warning(page, room, monkeypatch):
    room.recognise(*sentence("Your biopsy is back"))
    spoken(page, "biopsy").click()
    hold(page, "Everything")
    room.recognise(*DOSE)
    spoken(page, "prednisolone").wait_for()
    ended = new_id(int)
    monkeypatch.setattr(
        "daemon.room.visit.state.Visit.seconds_left", lambda visit, _: 300 * (visit.stream > ended)
    )
    expect(page.locator("#message")).to_contain_text("another patient")
    assert "prednisolone" in all_text(page)
    assert "biopsy" not in all_text(page)


def test_send_leaves_held_words_that_were_never_in_sight(page, room):
    hold(page, "Everything")
    room.recognise(*(each for n in range(14) for each in sentence(f"Line {n}")))
    expect(button(page, "Newer ↓")).to_be_visible()
    take_time_to_read(page)
    button(page, "Send all").click()
    expect(page.locator("#blocks .shown").first).to_contain_text("0")
    assert "13" in texts(room, BlockState.HELD)


def test_a_sentence_too_long_for_the_screen_is_sent_whole_once_it_has_all_been_seen(page, room):
    hold(page, "Everything")
    room.recognise(*sentence("Take it " + "breathlessness " * 20 + "never"))
    expect(button(page, "Newer ↓")).to_be_visible()
    take_time_to_read(page)
    button(page, "Send all").click()
    expect(page.locator("#message")).to_contain_text("not had time to see")
    hold(page, "Off")  # the box has now had whatever went before
    assert not texts(room, BlockState.SHOWN)
    expect(spoken(page, "never")).to_be_in_viewport()
    take_time_to_read(page)
    button(page, "Send all").click()
    expect(page.locator("#blocks .shown")).to_contain_text("never")


def test_nothing_moves_and_typing_survives_while_a_word_is_being_corrected(page, room):
    def places():
        return [each.bounding_box() for each in (spoken(page, "14 mg"), button(page, "40 mg"))]

    room.recognise(*OPENING, *DOSE)
    spoken(page, "14 mg").click()
    page.keyboard.type("4")
    before, rng = places(), random.Random(0)
    for n in range(60):  # more blocks than the room keeps
        room.recognise(
            *sentence(" ".join(rng.choices(["a", "little", "more", "breathlessness"], k=5)), f"end{n}")
        )
        if n % 15 == 14:
            spoken(page, f"end{n}").wait_for()
            assert places() == before
    page.keyboard.type("5")
    expect(page.get_by_label("Amount")).to_have_value("45")
    button(page, "Close").click()
    expect(spoken(page, "end59")).to_be_in_viewport()
    expect(page.locator(".block")).to_have_count(len(room.view.log.blocks))


def test_the_keyboard_alone_corrects_and_the_words_are_one_tab_stop(page, room):
    room.recognise(*OPENING, *DOSE)
    spoken(page, "morning").wait_for()
    button(page, "Unpair").focus()
    for key, text in [("Tab", "14 mg"), ("ArrowUp", "It"), ("Home", "Have"), ("ArrowRight", "you")]:
        page.keyboard.press(key)
        expect(page.locator(":focus")).to_have_text(text)
    room.recognise(*words("Then rest"))
    spoken(page, "rest").wait_for()
    for key in "End ArrowUp ArrowRight Enter Escape Enter Tab Tab Enter".split():
        page.keyboard.press(key)
    expect(button(page, "40 mg, corrected")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_label("A line for the patient")).to_be_focused()


@pytest.mark.parametrize("ending", ["new visit", "restart", "leaving"])
def test_no_text_outlasts_the_visit(page, room, ending):
    room.recognise(*DOSE)
    spoken(page, "prednisolone").click()
    page.keyboard.type("secret")
    page.get_by_label("A line for the patient").press_sequentially("private")
    page.keyboard.press("Backspace")
    if ending == "new visit":
        room.press(Control.NEW_VISIT)
    elif ending == "restart":
        room.__exit__()
        room.__enter__()
    else:
        page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
    expect(page.locator(".block")).to_have_count(0)
    for _ in range(3):
        page.keyboard.press("Control+z")
        assert not re.search("prednisolone|40.mg|secret|privat", all_text(page))
    assert_stores_nothing(page)


def test_a_silent_connection_is_told_takes_no_edit_and_comes_back(page, room):
    network = Network(page)
    room.recognise(*DOSE)
    spoken(page, "14 mg").click()
    network.is_cut = True
    page.clock.fast_forward(6000)
    expect(page.locator("#message")).to_contain_text("out of date")
    button(page, "40 mg").click(force=True)
    page.get_by_label("A line for the patient").fill("Rest")
    page.keyboard.press("Enter")
    expect(outcome(page, "Not done.*nothing was sent")).to_have_count(2)
    network.is_cut = False
    expect(page.locator("#mode")).to_have_text("Live")
    expect(page.get_by_label("A line for the patient")).to_have_value("Rest")
    hold(page, "Everything")
    assert [each["command"] for each in network.sent] == [{"type": "hold", "hold": "all"}]

    network.is_cut = True
    page.clock.fast_forward(31_000)
    expect(page.locator(".block")).to_have_count(0)
    assert not re.search("prednisolone|Rest", all_text(page))


def test_commas_are_marks_and_notes_and_self_corrections_can_be_typed_over(page, room):
    dose = replace(word("16 units", 0.99, Stake.NUMBER), replaces="60")
    room.recognise(
        *sentence("No , rest"), *words("If"), Unclear(0, 0), *sentence("high , take 60 , sorry ,", dose)
    )
    expect(page.locator("#blocks .block")).to_have_count(2)
    expect(page.locator("#blocks .mark")).to_have_text([",", ".", ",", ",", ",", "."])
    retype(page, "[unclear]", "very")
    spoken(page, "very").wait_for()
    retype(page, "[correction: 16 units]", "6", "Amount")
    expect(page.locator(".rows")).to_contain_text("[correction: 6 units].")
    expect(page.locator(".pinned")).to_have_text("If very high, take 6 units.")
