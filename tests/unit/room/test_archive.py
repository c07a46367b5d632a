import random
import re
from itertools import count

import pytest

from daemon.protocol.commands import Hold, Replace, Say, SetHold, SetTranscript, Withdraw
from daemon.room.archive.file_format import Fate, SavedUtterance
from daemon.room.archive.recorder import NO_PICTURE
from daemon.room.captions.roll_up import SAVING_ROW, SAVING_TAG
from daemon.room.visit.utterance import BlockState
from hw.device import Control
from hw.panel.status_picture import COLUMNS, text_rows
from hw.views import Held, Saving, Status
from tests.support.saving import Saved
from tools.cli.visit_export.large_print import UNFINISHED, UNSENT, large_print


@pytest.fixture
def visit(tmp_path):
    return Saved(tmp_path).turn(True)


def hold_pause(visit):
    return visit.press(Control.PAUSE).wait(3).press(Control.LONG_PAUSE)


def test_it_takes_both_the_technician_and_the_doctor(tmp_path):
    visit = Saved(tmp_path).say("Hello .").allow(False).turn(True)
    hold_pause(hold_pause(visit)).say("Hello .")
    assert (visit.status.saving, visit.room.recogniser_control.transcript, visit.paths) == (
        Saving.FORBIDDEN,
        None,
        {},
    )
    assert visit.allow(True).turn(True).room.recogniser_control.transcript
    assert not visit.allow(False).room.recogniser_control.transcript


def test_pause_held_down_twice_turns_it_on_and_off_and_leaves_captions_live(tmp_path):
    visit = hold_pause(Saved(tmp_path))
    assert visit.status.message == "Save transcript? Hold pause down again"
    assert hold_pause(visit.wait(10)).status.saving is Saving.OFF  # too late
    assert hold_pause(visit.press(Control.PAUSE).press(Control.PAUSE)).status.saving is Saving.OFF
    assert (hold_pause(visit).status.saving, visit.room.visit.is_live) == (Saving.ON, True)
    assert (hold_pause(hold_pause(visit)).status.saving, visit.room.visit.is_live) == (Saving.OFF, True)


@pytest.mark.parametrize("ending", [lambda it: it.press(Control.NEW_VISIT), lambda it: it.wait(301)])
def test_it_ends_with_the_visit_and_late_words_reach_it_and_nothing_else(visit, ending):
    old, late = visit.log.seen, visit.say("Any pain ?").patient_says("Only at night .")
    ending(visit.wait(1).say("Goodbye .")).ask(SetTranscript(True), old).press(Control.PAUSE)
    assert (visit.status.saving, visit.rows) == (Saving.OFF, [])
    visit.turn(True).tick(patient=late).say("Hello .")
    assert visit.lines() == [
        "Doctor: Any pain?",
        "Patient: Only at night.",
        "Doctor: Goodbye.",
        "[the visit ended]",
    ]
    assert visit.lines(1) == ["Doctor: Hello."]
    assert (visit.transcript().is_whole, visit.transcript(1).is_whole) == (True, False)
    assert "night" not in repr((visit.page, visit.log, visit.status))


def test_half_a_sentence_does_not_pass_for_the_whole(tmp_path):
    visit = Saved(tmp_path).say("Private .").say("Do not").turn(True).say("ever", ago=1)
    visit.say("take aspirin .").say("Take warfarin").turn(False).say("no more .")
    assert visit.lines()[0] == "Doctor: [words missing] take aspirin. Take warfarin [words missing]"


def test_corrections_read_right_even_after_it_is_turned_off(visit):
    visit.say("Take 14 mg~ daily . Take 5 mg~ of warfarin~ . Stop aspirin .")
    visit.ask(Withdraw(visit.log.blocks[-1].utterance)).ask(Replace(visit.id_of("5 mg"), "5 mg"))
    visit.press(Control.PAUSE).ask(Say("<b>Zorvex</b>")).turn(False).ask(Say("Secret"))
    visit.ask(Replace(visit.id_of("14 mg"), "40 mg"))
    assert visit.lines() == [
        "Doctor: Take 40 mg [corrected] daily. Take 5 mg of warfarin [?]. "
        "[a sentence was withdrawn, and the patient was told to ignore it]",
        "[captions were paused]",
        "Doctor: [typed] <b>Zorvex</b>",
        "[the transcript was turned off]",
    ]
    copy = large_print(visit.transcript())
    assert '<strong class="dose">40 mg</strong> <i>(corrected)</i>' in copy
    assert "&lt;b&gt;Zorvex" in copy
    assert "is not complete" in copy
    assert not re.search("14 mg|aspirin|Secret", copy)


def test_the_copy_warns_of_a_held_sentence_that_may_overrule_a_dose(visit):
    visit.say("Take 14 mg daily .").ask(SetHold(Hold.ALL)).say("Sorry I meant 40 mg .")
    assert UNSENT in large_print(visit.transcript()).partition("14 mg")[2]
    assert UNSENT not in large_print(visit.send().transcript())


def test_the_copy_marks_a_sentence_that_the_visits_end_cut_short(visit):
    visit.say("Rest .").ask(Say("Zorvex"))
    assert UNFINISHED not in large_print(visit.transcript())
    copy = large_print(visit.say("Take 40 mg if").press(Control.NEW_VISIT).transcript())
    assert f"if {UNFINISHED}</p>" in copy
    assert f"{UNFINISHED} follows part of a sentence" in copy


def test_held_words_never_reach_the_disk_nor_the_next_visits_transcript(visit):
    visit.ask(SetHold(Hold.ALL)).say("Take aspirin .").wait(301).press(Control.PAUSE).turn(True).send()
    assert "Take aspirin." in visit.wait(1).rows
    assert visit.lines()[0] == "Doctor: [a sentence was held, and not sent to the patient]"
    assert not any(b"aspirin" in path.read_bytes() for path in visit.paths.values())


def test_nothing_is_kept_while_the_patient_cannot_be_told(visit):
    visit.say("One .").trouble = "Check the caption encoder"
    assert visit.wait(6).say("Two .").room.recogniser_control.transcript is None
    assert visit.room.transcript.warning == NO_PICTURE
    visit.trouble = ""
    assert [line for line in visit.tick().say("Three .").lines() if ":" in line] == [
        "Doctor: One.",
        "Doctor: Three.",
    ]


@pytest.mark.parametrize("rows", [3, 5])
@pytest.mark.parametrize(
    "more",
    [{}, {"held": Held(("a",), 1, 2, True)}, {"message": "Save transcript? Hold pause down again now"}],
)
def test_the_display_always_says_so(rows, more):
    heading = text_rows(Status(speaker="Patient", saving=Saving.ON, **more), COLUMNS, rows)[0]
    assert "REC" in heading
    assert len(heading) <= COLUMNS


@pytest.mark.parametrize("seed", range(40))
def test_at_random_it_holds_just_what_was_said_while_on_and_the_patient_now_has(tmp_path, seed):
    rng, numbers = random.Random(seed), count()
    visit = Saved(tmp_path, rows=(rows := rng.choice([2, 3, 4]))).turn(True)
    allowed, standing = set(), {}
    for _ in range(80):
        words = [word for block in visit.log.blocks for word in block.words if word.text.startswith("w")]
        match rng.choice(["say"] * 8 + "turn pause hold send withdraw replace trouble wait gap".split()):
            case "say" if visit.room.visit.is_live:
                said = [f"w{next(numbers)}{'x' * rng.choice([0, 3, 22])}" for _ in range(rng.randint(1, 4))]
                allowed |= {*said} if visit.room.recogniser_control.transcript else set()
                visit.say(" ".join(said) + rng.choice(["", " ."]))
            case "turn":
                visit.turn(rng.random() < 0.7)
            case "pause":
                visit.press(Control.PAUSE)
            case "hold":
                visit.ask(SetHold(rng.choice([Hold.ALL, Hold.OFF, Hold.OFF])))
            case "send" if visit.held:
                visit.send()
            case "withdraw" if words:
                visit.ask(Withdraw(rng.choice(visit.log.blocks).utterance))
            case "replace" if words:
                word, text = rng.choice(words), f"w{next(numbers)}"
                allowed |= {text} if word.text in allowed else set()
                visit.ask(Replace(word.id, text))
            case "trouble":
                visit.trouble = rng.choice(["", "", "Check it"])
            case "wait":
                visit.wait(rng.choice([1, 12]))
            case "gap":
                visit.lose_sound()
        visit.tick()
        standing |= {word.id: (word.text, block.state) for block in visit.log.blocks for word in block.words}
        is_told = any(row.startswith((SAVING_ROW, SAVING_TAG)) for row in visit.rows)
        assert is_told <= (visit.status.saving is Saving.ON)
        assert bool(visit.room.recogniser_control.transcript) <= (is_told and not visit.trouble)
        assert len(visit.rows) <= rows
        assert all(len(row) <= 32 for row in visit.rows)
    told = {text for text, state in standing.values() if state is BlockState.SHOWN}
    assert set(re.findall(r"\bw\d\w*", " ".join(visit.lines()))) == told & allowed
    assert set(re.findall(r"\bw\d\w*", large_print(visit.transcript()))) == told & allowed
    assert set(re.findall(r"\bw\d\w*", next(iter(visit.paths.values())).read_text())) <= allowed
    assert all(
        not each.parts
        for each in visit.transcript().records
        if isinstance(each, SavedUtterance) and each.fate is Fate.DROPPED
    )


@pytest.mark.parametrize("rows", [2, 3, 4])
def test_an_encoder_says_so_throughout_and_still_shows_every_word(tmp_path, rows):
    rng, visit = random.Random(rows), Saved(tmp_path, rows=rows).turn(True)
    said, seen = [rng.choice([f"word{n}a", f"{n} mg", f"{'long' * 5}{n}a"]) for n in range(1, 60)], set()
    for word in said:
        visit.say(word)
        for _ in range(rng.choice([1, 2, 2, 2, 2, 24])):
            seen |= {*visit.tick(seconds=0.5).rows}
            assert sum(row.startswith((SAVING_ROW, SAVING_TAG)) for row in visit.rows) == 1
    for _ in range(40):
        seen |= {*visit.tick(seconds=0.5).rows}
    assert all(any(word in row for row in seen) for word in said)
    assert visit.rows == [SAVING_ROW]
    assert visit.turn(False).rows == []
