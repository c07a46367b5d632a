from dataclasses import replace

import pytest

from daemon.common.errors import ConfigError
from daemon.config import Config
from daemon.protocol.commands import Hold, Refusal, Relearn, Replace, Say, Send, SetHold, ShowCode, Withdraw
from daemon.protocol.events import Gap, SegmentEnd, Unclear
from daemon.room.visit.utterance import BlockState
from daemon.text.cues import cues_of, lines_of
from daemon.text.phrases import text_of, with_doubts_whole
from hw.device import Control
from hw.panel.status_picture import text_rows
from hw.views import Check, Signal
from tests.support.consulting import Consultation, heard

CHECKING, LEGEND = "Doctor is checking", "[?] = may be wrong: please ask"


@pytest.fixture
def live():
    return Consultation()


def corrected(wrong, right):
    return [replace(heard(right)[0], corrects=wrong)]


@pytest.mark.parametrize("text", ["Take 2~ tablets .", "Take 2 tablets~ ."])
@pytest.mark.parametrize("pause", [[], [SegmentEnd(0)]])
def test_the_mark_follows_the_unit_however_late_that_comes(live, text, pause):
    take, number, unit, stop = heard(text)
    assert live.tick([take, number, *pause]).rows == ["Take 2 [?]" if number.doubtful else "Take 2"]
    assert live.tick([unit, stop]).rows[0] == "Take 2 tablets [?]."
    assert live.pinned == "Take 2 tablets [?]."
    row = live.page.rows[0]
    rated = [(row.text[each.start : each.stop], each.confidence) for each in row.ratings]
    assert rated == [(word.text, word.confidence) for word in (take, number, unit)]


def test_files_and_the_terminal_have_the_mark():
    events = heard("Take 2~ tablets of warfarin~ or 3~")
    whole = "Take 2 tablets [?] of warfarin [?] or 3 [?]"
    assert lines_of(events) == [whole]
    assert " ".join(cue.text for cue in cues_of(events)).split() == whole.split()
    assert " ".join(map(text_of, with_doubts_whole(events))) == whole


def test_a_correction_erases_the_line_and_the_pin_and_repeats_the_phrase(live):
    live.say("Hello . Take 14 mg~ daily .").ask(Replace(live.id_of("14 mg"), "40 mg"))
    assert (live.rows, live.pinned) == (["Hello.", "[Correction] Take 40 mg", "daily."], "Take 40 mg daily.")
    live.ask(Replace(live.id_of("40 mg"), "4 mg")).say("Bye .")
    assert live.rows == ["Hello.", "[Correction] Take 4 mg", "daily.", "Bye."]


def test_a_words_own_text_confirms_it(live):
    live.say("Take 14 mg~ .").ask(Replace(live.id_of("14 mg"), "14 mg"))
    assert (live.rows, live.status.checks) == (["[Confirmed] Take 14 mg."], ())


def test_a_sentence_in_progress_starts_again_under_a_new_line(live):
    live.say("Take 14 mg . Do not").ask(Replace(live.id_of("14 mg"), "40 mg")).ask(Say("Zorvex")).say(
        "drive ."
    )
    assert live.rows == ["[Correction] Take 40 mg.", "[Typed] Zorvex", "Do not drive."]


def test_a_sentence_that_is_corrected_as_it_is_spoken_goes_on(live):
    live.say("Do not").tick([SegmentEnd(0)]).say("take 14 mg").ask(Replace(live.id_of("14 mg"), "4 mg"))
    assert " ".join(live.say("daily .").rows) == "[Correction] Do not take 4 mg daily."


def test_a_correction_reaches_words_that_wait_for_a_row():
    scene = Consultation(rows=2).say("word " * 14 + ". Take 14 mg .")
    scene.ask(Replace(scene.id_of("14 mg"), "40 mg")).wait(6)
    assert scene.rows[-1] == "[Correction] Take 40 mg."
    assert not any("14" in row for row in scene.history.values())


def test_correcting_an_overruled_dose_does_not_pin_it(live):
    live.say("Take 50 mg dally . No take 15 mg .").ask(Replace(live.id_of("dally"), "daily"))
    assert "50" not in live.pinned


def test_a_correction_while_paused_stays_long_enough_to_read():
    scene = Consultation(rows=2).say("Take 14 mg with your food at night .").press(Control.PAUSE).wait(20)
    scene.ask(Replace(scene.id_of("14 mg"), "40 mg")).wait(4)
    assert " ".join(scene.rows) == "[Correction] Take 40 mg with your food at night."


def test_a_withdrawn_line_is_erased_and_named(live):
    live.say("Stop it . Hello . Take 14 mg .").ask(Withdraw(live.log.blocks[2].utterance))
    assert (" ".join(live.rows), live.pinned) == (
        'Stop it. Hello. [Ignore "Take 14 mg": that was wrong]',
        "",
    )
    live.wait(20).ask(Withdraw(live.log.blocks[0].utterance))
    assert " ".join(live.rows) == '[Ignore "Stop it": that was wrong]'


def test_the_rest_of_a_withdrawn_sentence_does_not_look_whole(live):
    live.say("Do not").ask(Withdraw(live.log.blocks[0].utterance)).say("take 5 mg .")
    assert (live.rows[-1], live.pinned) == ("[words missing] take 5 mg.", "")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("a\x1b[2J\r\nb\x00c", "[Typed] a (2J b c"),
        ("\u202e04\u202c\ud800 mg", "[Typed] 4 mg"),
        (".", ""),
        ("Why ?", "[Typed] Why?"),
        ("[Correction] [?]", "[Typed] (Correction) (?)"),
        ("\n\u200b", ""),
        ("x" * 201, ""),
    ],
)
def test_typed_text_stays_text(live, typed, shown):
    assert " ".join(live.ask(Say(typed)).rows) == shown


def test_the_recognisers_own_correction_reaches_the_desk_and_held_text(live):
    live.say("Take 14 mg").tick(corrected("14 mg", "40 mg"))
    assert live.rows == ["Take 14 mg [correction: 40 mg]"]
    assert [word.text for word in live.log.blocks[0].words] == ["Take", "40 mg"]
    scene = Consultation("all").say("Take 14 mg .")
    stale = Send(scene.id_of(".")), scene.log.seen
    assert scene.tick(corrected("14 mg", "40 mg")).ask(*stale).held == ["Take 40 mg ."]
    assert scene.refusal is Refusal.CHANGED
    assert scene.send().rows == ["Take 40 mg."]


def test_held_text_is_edited_in_silence_and_sent_as_far_as_it_was_seen():
    scene = Consultation("all").say("Take 14 mg . Do not").ask(Replace(0, "stale"))
    seen = scene.ask(Replace(scene.id_of("14 mg"), "40 mg")).id_of("not")
    assert (scene.rows, scene.view.signal) == ([CHECKING], Signal.HOLDING)
    scene.say("take 9 mg .").ask(Send(seen))
    assert (scene.rows, scene.held) == (["Take 40 mg. Do not", CHECKING], ["take 9 mg ."])
    scene.send().ask(Replace(scene.id_of("9 mg"), "8 mg"))
    assert scene.rows == ["Take 40 mg.", "[Correction] Do not take", "8 mg."]


def test_a_doubtful_dose_takes_back_its_sentence_and_later_ones_queue():
    scene = Consultation("doubtful").say("It is not~ bad . Never take")
    assert scene.rows == ["It is not [?] bad. Never take"]
    assert scene.say("14 mg~ . Bye .").rows == ["It is not [?] bad.", LEGEND, CHECKING]
    assert scene.send().say("Now").rows[2:] == ["Never take 14 mg [?]. Bye. Now"]


def test_dropping_a_held_sentence_is_silent_unless_its_start_was_seen():
    scene = Consultation("doubtful").say("Take 14 mg~ .")
    assert scene.ask(Withdraw(scene.log.blocks[-1].utterance)).rows == []
    scene.say("Stop").say("warfarin~ .")
    assert scene.ask(Withdraw(scene.log.blocks[-1].utterance)).rows[0].startswith("[Ignore")


def test_a_long_text_is_sent_at_a_pace_that_can_be_read():
    scene = Consultation("all", rows=2).say(" ".join(f"w{n}" for n in range(90)) + " .").send()
    assert "w89" not in scene.wait(20).rows[-1]
    assert "w89" in scene.wait(10).rows[-1]


def test_held_text_outlasts_everything_but_the_doctor():
    scene = Consultation().ask(SetHold(Hold.ALL)).say("Take 5 mg .").ask(SetHold(Hold.OFF))
    scene.room.arrange(scene.config, scene.devices, scene.now)
    with pytest.raises(ConfigError, match="text is held"):
        scene.room.arrange(Config(), scene.devices[:1], scene.now)
    assert scene.press(Control.PAUSE).wait(21).view.signal is Signal.OVERDUE
    assert (scene.log.is_overdue, scene.status.held.is_overdue, scene.room.sentences_held) == (True, True, 1)
    scene.room.hang_up()
    assert scene.wait(700).held == ["Take 5 mg ."]
    assert not any("5" in row for row in scene.history.values())
    assert scene.press(Control.NEW_VISIT).log.blocks == ()


def test_silence_forgets_all_but_held_text_and_hides_that_until_a_tap():
    scene = Consultation("doubtful").say("Hello . Take 5 mg~ .").wait(301)
    assert [block.state for block in scene.log.blocks] == [BlockState.HELD]
    assert (scene.room.recogniser_control.live_since, scene.status.held, scene.status.caption) == (
        None,
        None,
        "",
    )
    assert scene.press(Control.HOLD).status.held.rows == ("Take 5\xa0mg\xa0[?].",)
    assert scene.wait(1).press(Control.HOLD).rows[0] == "Take 5 mg [?]."
    assert scene.wait(301).log.blocks == ()


def test_a_config_that_holds_needs_a_way_to_send():
    with pytest.raises(ValueError, match="nothing could send"):
        Config(review={"hold": "doubtful"})


def test_one_button_holds_sends_drops_and_goes_live(live):
    live.wait(1).press(Control.HOLD).say("One . Two . Three .")
    assert live.press(Control.HOLD).held == ["One .", "Two .", "Three ."]  # it had only just appeared
    live.wait(1).press(Control.HOLD).press(Control.HOLD)  # a double tap
    assert (live.rows, live.status.held.rows) == (["One.", CHECKING], ("Two.",))
    live.wait(2).press(Control.IGNORE_LINE).wait(1).press(Control.HOLD).wait(1).press(Control.HOLD).say(
        "Four ."
    )
    assert live.rows == ["One. Three. Four."]
    assert live.wait(1).press(Control.IGNORE_LINE).rows[:2] == [
        "One. Three.",
        '[Ignore "Four": that was wrong]',
    ]


def test_a_small_display_shows_every_page_before_a_tap_sends():
    text = "Take 5 mg of warfarin with your evening meal and do not take aspirin with it at all"
    scene, read = Consultation("all", display="128x32").say(text), []
    while scene.wait(1).held:
        assert scene.rows == [CHECKING]
        read += scene.status.held.rows
        scene.press(Control.HOLD)
    assert " ".join(read).split() == text.split()


def test_a_fault_hides_held_text_so_the_first_tap_only_shows_it():
    scene = Consultation("all").say("Hello .")
    scene.fault = "Recognition has stopped"
    assert (scene.wait(1).status.message, scene.view.signal) == (scene.fault, Signal.FAULT)
    assert scene.press(Control.HOLD).held
    assert scene.wait(1).press(Control.HOLD).rows[0] == "Hello."


def test_every_dose_and_drug_gets_its_time_on_the_display_and_a_doubt_goes_first(live):
    live.say("Take 5 mg warfarin and 2 tablets aspirin and 7 mg metformin").say("but do not~ drive .")
    assert (live.view.signal, live.status.checks[0]) == (Signal.DOUBT, Check("do not", True))
    seen = [check.text for _ in range(200) for check in live.tick().status.checks]
    assert set(seen) == {"5 mg", "warfarin", "2 tablets", "aspirin", "7 mg", "metformin", "do not"}
    assert min(map(seen.count, seen)) >= 23
    assert (live.status.checks, live.view.signal) == ((), Signal.QUIET)


def test_a_pairing_code_wakes_the_display_and_takes_turns_with_a_fault(live):
    assert live.wait(700).status.is_idle
    live.ask(ShowCode("123456"))
    assert (live.status.message, live.status.is_idle) == ("Pairing code 123456", False)
    live.fault = "Broken"
    assert {live.wait(0.5).status.message for _ in range(8)} == {"Pairing code 123456", "Broken"}
    live.fault = ""
    assert live.press(Control.PAUSE).say("14 mg~").status.checks
    assert live.ask(ShowCode("")).wait(9).status.message == ""


def test_a_sentence_cut_by_a_pause_is_not_repeated_under_a_typed_line(live):
    live.say("Take").tick([Gap(0)]).ask(Say("Wait"))
    assert live.rows == ["Take [words missing]", "[Typed] Wait"]


def test_a_learnt_word_changes_the_orders(live):
    assert live.room.recogniser_control.word_list != live.ask(Relearn()).room.recogniser_control.word_list


def test_a_long_visit_keeps_few_blocks_but_all_that_are_held(live):
    assert len(live.say("Hi . " * 200).log.blocks) <= 30
    assert len(live.ask(SetHold(Hold.ALL)).say("Hi . " * 200).held) == 200


@pytest.mark.parametrize("hold", ["all", "doubtful"])
def test_a_dose_is_not_pinned_while_its_retraction_is_held(hold):
    scene = Consultation(hold).say("Take 14 mg daily .").send()
    assert scene.pinned == "Take 14 mg daily."
    assert scene.say("Sorry 40 mg~ .").pinned == ""
    assert scene.ask(Withdraw(scene.log.blocks[-1].utterance)).pinned == "Take 14 mg daily."
    assert scene.ask(SetHold(Hold.ALL)).say("Rest well .").pinned == "Take 14 mg daily."


@pytest.mark.parametrize("noise", [Unclear(0, 0), Gap(0)])
def test_the_button_withdraws_the_dose_and_not_a_noise_after_it(live, noise):
    live.say("Take 14 mg .").tick([noise]).wait(2).press(Control.IGNORE_LINE)
    assert '[Ignore "Take 14 mg": that was wrong]' in " ".join(live.rows)


def test_text_left_over_from_a_visit_is_named_as_such_and_gone_once_dropped():
    scene = Consultation("all").say("Take 5 mg .")
    visit = scene.log.visit
    scene.wait(301).press(Control.PAUSE).say("Hello .")
    assert (scene.log.visit != visit, scene.log.has_left_over) == (True, True)
    scene.ask(Withdraw(scene.log.blocks[0].utterance))
    assert [[word.text for word in block.words] for block in scene.log.blocks] == [["Hello", "."]]
    assert (scene.log.has_left_over, scene.status.held.rows) == (False, ("Hello.",))


@pytest.mark.parametrize("hold", ["off", "all"])
def test_the_page_keeps_its_message_while_the_display_is_busy(hold):
    status = Consultation(hold).say("Take 5 mg .").press(Control.PAUSE).status
    assert status.message == "Press pause to resume captions"
    assert "5 mg" in " ".join(" ".join(text_rows(status, 21, 5)).split())
