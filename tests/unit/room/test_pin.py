import pytest

from daemon.protocol.commands import Hold, Replace, Say, SetHold, Withdraw
from daemon.protocol.events import Word
from daemon.room.captions.screens import Screens, timed_frames
from daemon.room.visit.log import VisitLog
from daemon.settings import ReadingSettings
from hw.encoder.caption_encoder import EncoderSettings
from hw.video.band import Look
from hw.views import Layout
from tests.support.consulting import Consultation, events_of

ROOMY = Layout(3, lambda text: len(text) / 60, pinned_rows=4)


def pin_after(text, layout=ROOMY):
    log, screens = VisitLog(), Screens()
    screens.follow(log)
    screens.arrange({"output": layout}, ReadingSettings(), 0)
    for event in events_of(text):
        log.add_speech([event], 0)
    return screens.frame("output", 0).pinned


@pytest.mark.parametrize(
    "order",
    [
        "Do not take 2 tablets.",
        "Take half a tablet.",
        "Metformin 500 mg twice a day.",
        "You take 2 tablets in the morning.",
        "I am going to start you on 10 mg of lisinopril.",
        "What I want you to do is use 2 puffs at night.",
        "Let's go up to 30 units.",
        "Use 2 puffs at night, okay?",
        "Take no more than 6 tablets a day.",
        "Take 20 mg for 5 days, then stop.",
        "Take 10 mg instead of 5 mg.",
        "Take 1 tablet, wait 2 hours, then take another tablet.",
        "You were on 5 mg, so now take 10 mg.",
        "If it is over 160, 3 units.",
        "If not, take 2 tablets.",
        "Take 250, 3 times a day, as 1 tablet.",
        "Take 250 mg, 3 times a day.",
        "Take 2 tablets, 250 mg each.",
        "Take 2 250 mg tablets.",
        "Take metformin 850, 1 tablet a day.",
        "Take one and a half tablets.",
        "Take 1 to 2 tablets.",
        "Take two hundred twenty five milligrams.",
        "Take 1 capsule of vitamin A.",
        "Take 20 mg in the morning, 10 mg at night.",
        "Take 2 tablets at 8, 1 tablet at noon.",
        "Use 2 units if it is 200, 4 units if it is 300.",
        "If your sugar is 280, take 5 units.",
        "Do not, for any reason, take more than 3 tablets.",
        "Call me if you need more than 8 puffs.",
        "Take 2 tablets whether it hurts or not.",
    ],
)
@pytest.mark.parametrize(
    "before",
    [
        "",
        "Your chest is clear.",
        "No.",
        "You don't have a fever.",
        "It is not in your lungs.",
        "How are you?",
        "Use 9 units. Good work.",
    ],
)
def test_a_plain_order_is_pinned(before, order):
    assert " ".join(pin_after(f"{before} {order} | Come back in 2 weeks. When did you last eat?")) == order


@pytest.mark.parametrize(
    "instruction",
    [
        "If your ankles swell. Take an extra 20 mg.",
        "If your ankles swell? | Take an extra 20 mg.",
        "When you wheeze. And it does not settle. Use 4 puffs.",
        "The night before the test. Take 20 mg.",
        "If you gain weight. In a day. Take 20 mg.",
        "Take 20 mg. 1 hour before food.",
        "Take 2 units if it is high. Take 4 units.",
        "Stop. Taking 20 mg.",
        "If you take over 8 tablets. Call me.",
        "On Sundays. Take 7.5 mg.",
        "Take 6 units. If your sugar is over 250.",
        "Take 2 tablets. | Only when it aches.",
        "Take 2 tablets. But not with wine.",
        "Take 2 tablets. No more than 3 times a day.",
        "Take 2 tablets. 3 times a day. For 5 days.",
        "Take 2 tablets. Twice a day.",
        "Take 2 tablets. And 1 at night.",
        "Take 2 tablets. Take them with food.",
        "Take 2 tablets. That is only for bad days.",
        "Take 30 mg for a week. Then 15 mg for a week. Then stop.",
        "Leave it off for a week. Then take 5 mg.",
        "Do not take. More than 2,000 mg.",
        "If it does not. Take 2 tablets.",
        "Take 15 mg. That's monthly, not weekly.",
        "Take 15 mg. It's a nightly dose.",
        "Take 15 mg. Methotrexate is taken once a week.",
        "Take 15 mg weekly. That's 6 tablets.",
        "Take 20 mg. These are just for flares.",
        "These are for flares. Take 20 mg.",
        "Is it above 250? Use 4 units.",
        "Is it above 250. Use 4 units.",
        "Still wheezy? Use 4 puffs.",
        "Use 2 units with meals, but if it is high. Use 4 units.",
    ],
)
def test_a_condition_that_was_cut_off_is_joined(instruction):
    assert " ".join(pin_after(f"Your chest is clear. {instruction}")) == instruction.replace("| ", "")


@pytest.mark.parametrize(
    "text",
    [
        "Come back in 2 weeks. You weigh 80 kg.",
        "You were on 30 mg.",
        "If you take 8 tablets.",
        "You are taking 30 mg now.",
        "Your glucose is 126 mg per deciliter.",
        "Do you take 30 mg?",
        "Are you still on 30 mg.",
        "You take 30 mg?",
        "Take 5 mg. How long were you on 30 mg?",
        # The instruction may not be over.
        "Take 5 mg",
        "Take 5 mg of |",
        "Take 5 mg, |",
        "If it aches, take 5 mg |",
        "Take 5 mg if your |",
        "Take 5 mg. Unless",
        "Take 5 mg. That is the blue one. Only on bad days.",
        # Words are lost, or a stop may have cut off a "not".
        "Take 20 mg. GAP",
        "Hi. GAP Take 1 pill.",
        "UNCLEAR. Take 1 pill.",
        "UNCLEAR your ankles swell. Take 1 pill.",
        "Take 1 pill UNCLEAR a day.",
        "Do not. Take 1 pill.",
        "Never. Take 1 pill.",
        # An excess is never ordered.
        "Take more than 3 tablets.",
        "No, more than 6 puffs.",
        "No. More than 6 puffs.",
        "If it hurts, take over 2,000 mg.",
        # Nothing says which of two amounts is meant.
        "Use 40 units, 14 units.",
        "Use 40 units 14 units.",
        "Use 40 units at night, 14 units.",
        "Your dose is 40, 14 units.",
        "Tonight the dose is 40, 14 units.",
        "Go up to 40, 14 units.",
        "Go from 20 to 40, 14 units.",
        "Take atenolol 100, 50 mg.",
        "If it is high take 40, 14 units.",
        "Use 40, use 14 units.",
        "Use 40. Use 14 units.",
        "Use 40. 14 units.",
        "Take 3, 2 tablets.",
        "Take atenolol forty twenty five milligrams.",
        "Take 200, 2 tablets.",
        "Take 25 mcg milligrams.",
        "Take 25 mg. Micrograms.",
        # A stop has cut an amount or a phrase.
        "Take 200 and. 25 mg.",
        "Take 200. And 25 mg.",
        "Take two and. A half tablets.",
        "Take two and a. Half tablets.",
        "Take two. And a half tablets.",
        "Take 1 to. 2 tablets.",
        "Never use more. Than 8 puffs a day.",
        "Never use more than. 8 puffs a day.",
        "Take 2 tablets every.",
        "Take 2 tablets but never.",
        # The condition cannot be joined.
        "Take 15 mg. Your chest is clear. It's a weekly dose.",
        "Did you miss 1 dose? Take 2 tablets.",
        # The doctor has had second thoughts.
        "Take 50 mg. Sorry I mean 15.",
        "Take 50 mg. Stop the warfarin.",
        "Take 50 mg. Make that fifteen.",
        "Take 50 mg. Well don't take that.",
        "Take 50 mg. 15 mg.",
        "Take 2 tablets. Take one and a half.",
        "Take 60, sorry, 16 units.",
        "Take 60, no, 16 units.",
        "Take 60 no 16 units.",
        "Take 60, 16 units.",
        "Take 60 units, or rather 16 units.",
        "Take 60 mg if it aches. Sorry, take 16 mg.",
        "Take 60 mg. Sorry. Take 16 mg.",
        "Take 60 mg. No take 16 mg.",
        # It is not certain what stands.
        "Take 30 mg. Sorry, 2<30_mg.",
        "Take 30 mg at night, sorry, 10_mg<30_mg in the morning.",
        "Take 60, yes 60, sorry, 16_units<60.",
        "Take 2 tablets, sorry, 3<2 puffs.",
        "Take 16_units<60.",
    ],
)
def test_there_is_no_pin_unless_it_is_a_whole_order(text):
    assert pin_after(text) == ()


@pytest.mark.parametrize(
    ("text", "pinned"),
    [
        ("Take 60, sorry, 16_units<60.", "Take 16 units."),
        ("Take 60, no, 16_units~<60 at night.", "Take 16 units [?] at night."),
        ("Take 60, I mean, take 16_units<60.", "Take 16 units."),
        ("Take 2 tablets, sorry, 3<2 tablets.", "Take 3 tablets."),
        ("If it aches, take 30 mg. | Sorry. 10_mg<30_mg.", "If it aches, take 10 mg."),
        ("Use 9 mg. Take 60, sorry, 16_units<60.", "Take 16 units."),
        ("Take 5 mg of aspirin. Sorry, warfarin<aspirin.", "Take 5 mg of warfarin."),
        ("Take 60. Sorry, 16_units<60.", "Take 16 units."),
        ("Take 60, sorry, 6<60, no, 16_units<6.", "Take 16 units."),
        ("Take 50 mg. Sorry, I mean 15. Take 15 mg daily.", "Take 15 mg daily."),
        ("UNCLEAR take 1 pill. Use 2 extra puffs.", "Use 2 extra puffs."),
        ("Take 10 mg |", "Take 10 mg"),
        ("Take 10 mg. Okay? Only at night.", "Take 10 mg. Only at night."),
    ],
)
def test_the_pin_has_only_the_dose_that_stands(text, pinned):
    assert " ".join(pin_after(text)) == pinned


@pytest.mark.parametrize(
    "opening",
    [
        "Don't you ever.",
        "Do not, whatever happens.",
        "Do not on any account.",
        "Do not, no matter what.",
        "Do not. Ever.",
        "Do not. For any reason.",
        "Do not. I repeat.",
        "You really must never ever.",
        "It is vital that she never.",
        "We would never.",
        "I really wouldn't.",
        "She should not.",
        "Your daughter must not at any time.",
        "Under no circumstances.",
        "At no time should you.",
        "Nobody should ever.",
        "Don't let him.",
        "Try not to.",
        "You are not to.",
        "I don't want you to.",
        "I don't think you can.",
        "I don't recommend that your son.",
        "If it hurts, do not.",
        "Take 1 tablet, but never.",
    ],
)
@pytest.mark.parametrize("order", ["Take 3 tablets.", "Use 30 units at night."])
def test_a_negation_with_no_verb_yet_may_forbid_the_next_order(opening, order):
    assert pin_after(f"{opening} {order}") == ()


@pytest.mark.parametrize(
    "order",
    [
        "Take vitamin B12, 500 mcg.",
        "On day 2, 250 mg.",
        "150 to 200, 2 units, 201 to 250, 4 units.",
        "Over 200, 2 units, over 300, 4 units.",
        "Never take more than 3 tablets.",
    ],
)
def test_a_scale_or_a_limit_is_not_taken_for_a_slip(order):
    assert " ".join(pin_after(order)).replace(";", ",") == order


def test_a_misheard_dose_gives_way_to_its_correction():
    events = [*events_of("Take 14 mg."), Word("40 mg", 0, 0, 0, corrects="14 mg")]
    assert next(timed_frames(events, ROOMY, ReadingSettings()))[1].pinned == ("Take 40 mg.",)


def test_a_dose_stays_pinned_for_twenty_seconds():
    pages = timed_frames(events_of("Take 5 mg."), ROOMY, ReadingSettings())
    assert [(round(time), bool(page.rows), page.pinned) for time, page in pages] == [
        (0, True, ("Take 5 mg.",)),
        (10, False, ("Take 5 mg.",)),
        (20, False, ()),
    ]


@pytest.mark.parametrize(
    ("later", "pinned"),
    [("When it rains , stay in .", ""), ("If it aches , take 2 tablets .", "If it aches, take 2 tablets.")],
)
def test_an_old_dose_is_not_joined_to_a_new_instruction_nor_brought_back(later, pinned):
    assert Consultation().say("Take 5 mg of warfarin .").wait(30).say(later).pinned == pinned


def test_each_output_pins_only_what_fits_it_at_full_size():
    text = "If you wake up short of breath, take 40 mg of furosemide and sit up for an hour."
    assert " ".join(pin_after(text, Look().layout())) == text
    assert pin_after(text, Look(preset="phone").layout()) == ()
    assert pin_after("Take 5 mg.", EncoderSettings(port="a").layout()) == ()
    assert pin_after(f"Take 5 mg of {'m' * 30}.", Look().layout()) == ()


def test_the_pins_rows_part_a_negation_from_what_follows_its_comma():
    assert pin_after("If not, take 2 tablets.") == ("If not,", "take 2 tablets.")


def test_a_dose_is_not_pinned_without_a_condition_that_is_held_or_withdrawn():
    scene = Consultation().say("Take 2 tablets .").ask(SetHold(Hold.ALL))
    assert scene.say("At night .").pinned == ""
    assert scene.send().pinned == "Take 2 tablets. At night."
    assert scene.ask(Replace(scene.id_of("2"), "3")).pinned == "Take 3 tablets. At night."
    assert scene.ask(Withdraw(scene.log.blocks[1].utterance)).pinned == ""


def test_a_typed_order_needs_no_stop():
    assert Consultation().ask(Say("Take 4 units if it is high")).pinned == "Take 4 units if it is high"


@pytest.mark.parametrize(("order", "is_pinned"), [("Take 3 tablets.", True), ("Go above 3 tablets.", False)])
def test_an_answer_about_a_thing_forbids_only_what_a_thing_can_do(order, is_pinned):
    assert bool(pin_after(f"It should not. {order}")) == is_pinned
