import os

import pytest

from daemon.config import Config
from daemon.protocol.answers import MOST_ANSWERS
from daemon.protocol.commands import Hold, Refusal, Replace, Say, Send, SetHold, Withdraw
from daemon.room.room import HELD_TEXT_LOST, RESTARTED
from hw.device import Control
from tests.support.restarting import Restartable

MISSING = "[words missing]"


@pytest.fixture
def holding(tmp_path):
    return Restartable(tmp_path).say("Hello .").ask(SetHold(Hold.ALL)).say("Take 5 mg~ .")


def test_a_send_that_was_held_up_on_its_way_is_refused(holding):
    send = holding.request("a", Send(holding.id_of("5 mg")))
    assert holding.wait(40).deliver(send).view.answers.to("a").refusal is Refusal.TOO_LATE
    assert holding.held == ["Take 5 mg ."]


def test_a_request_is_carried_out_once_among_many_and_across_a_restart(tmp_path):
    scene = Restartable(tmp_path)
    line = scene.request("line", Say("Rest"))
    scene.deliver(line)
    for n in range(2 * MOST_ANSWERS):
        scene.room.answer(scene.request(str(n), SetHold(Hold.OFF)), scene.now)
    scene.deliver(line).restart(seconds=1).deliver(line)
    assert (scene.refusal, sum(each.is_typed for each in scene.log.utterances)) == (None, 1)


def test_hold_and_held_text_outlast_a_restart_and_both_people_are_told(holding):
    seen = holding.log.seen
    holding.restart()
    assert (holding.log.hold, holding.held) == (Hold.ALL, ["Take 5 mg ."])
    assert (holding.rows, holding.status.message) == ([MISSING, "Doctor is checking"], RESTARTED)
    holding.ask(Replace(holding.id_of("5 mg"), "4"), seen).send()
    assert "Take 4 mg." in " ".join(holding.rows)


@pytest.mark.parametrize("is_torn", [False, True])
def test_held_text_that_is_lost_all_the_same_is_announced_until_the_doctor_acts(holding, is_torn):
    os.ftruncate(holding.descriptor, os.fstat(holding.descriptor).st_size - is_torn)
    holding.restart(loses_store=not is_torn)
    assert (holding.log.hold, holding.held, holding.rows) == (Hold.ALL, [], [MISSING])
    assert holding.wait(60).status.message == holding.room.alerts(holding.now).warning == HELD_TEXT_LOST
    assert holding.ask(Say("Sorry")).status.message == ""


def test_neither_dropped_text_nor_an_earlier_visit_comes_back(holding):
    assert not holding.ask(Withdraw(holding.log.held[0].id)).restart().held
    holding.say("Secret").press(Control.NEW_VISIT)
    assert b"Secret" not in os.pread(holding.descriptor, 10**6, 0)
    assert (holding.restart().log.blocks, holding.log.hold) == ((), Hold.OFF)


def test_after_a_long_outage_held_text_is_left_over_and_the_rest_is_forgotten(holding):
    holding.restart(seconds=3600)
    assert (holding.log.has_left_over, holding.held, len(holding.log.blocks)) == (True, ["Take 5 mg ."], 1)


def test_a_correction_after_a_restart_does_not_pin_a_dose_that_was_overruled(tmp_path):
    scene = Restartable(tmp_path).say("Take 50 mg dally . No take 15 mg .").press(Control.PAUSE).restart()
    assert "50" not in scene.ask(Replace(scene.id_of("dally"), "daily")).pinned


def test_a_box_that_comes_back_with_no_way_to_send_holds_nothing(holding):
    holding.config, holding.devices = Config(encoder=holding.devices[0]), holding.devices[:1]
    assert (holding.restart().log.hold, holding.held, holding.rows) == (Hold.OFF, [], [MISSING])
