"""Edits of doses and of whole sentences, as the patient comes to read them."""

from dataclasses import replace

import pytest

from daemon.protocol.commands import Refusal, Replace, Restore, Say, SetDose, Withdraw
from daemon.room.web.messages import log_fields, view_message
from tests.support.consulting import Consultation, events_of

COUNTED, APART = "Take two_200_mg~ tablets.", "Take 14 milligrams daily."


def said(text, **options):
    return Consultation(**options).tick(events_of(text))


def retyped(scene, text):
    """Edits all that is on the page as one text."""
    words = [word for block in scene.log.blocks for word in block.words]
    return scene.ask(Replace(words[0].id, text, through=words[-1].id))


def changed(scene):
    spans = ((row.text, each) for row in scene.page.rows for each in row.ratings if each.is_changed)
    return [text[each.start : each.stop] for text, each in spans]


@pytest.mark.parametrize(
    ("parts", "pinned"),
    [
        (("3", "200", "mg"), "Take three 200 mg tablets."),
        (("two", "400", "mg"), "Take two 400 mg tablets."),
        (("Two", ".50", "MCG"), "Take two 0.5 micrograms tablets."),
        (("", "400", "mg"), "Take 400 mg tablets."),
    ],
)
def test_each_part_of_a_dose_is_edited_alone(parts, pinned):
    scene = said(COUNTED)
    assert scene.ask(SetDose(scene.id_of("two 200 mg"), *parts)).pinned == pinned


@pytest.mark.parametrize(
    ("spoken", "word", "edit", "refusal"),
    [
        *((COUNTED, "two 200 mg", typed, Refusal.WHICH_PART) for typed in ("3", "400", "400 mg")),
        (COUNTED, "two 200 mg", ("two", "", "mg"), Refusal.HALF_A_DOSE),
        (COUNTED, "two 200 mg", ("two", "400", ""), Refusal.HALF_A_DOSE),
        (COUNTED, "two 200 mg", ("two", "400", "enemas"), Refusal.HALF_A_DOSE),
        (COUNTED, "two 200 mg", ("20", "5", "mg"), Refusal.BAD_COUNT),
        (COUNTED, "two 200 mg", ("", "1" * 70, "mg"), Refusal.LONG_WORD),
        (APART, "milligrams", "", Refusal.HALF_A_DOSE),
        (APART, "14", "some", Refusal.HALF_A_DOSE),
        (APART, "14", "1.500", Refusal.AMBIGUOUS_NUMBER),
        *(
            ("Take 15 mg~.", "15 mg", typed, Refusal.HALF_A_DOSE)
            for typed in ("15", "milligrams", "40 weekly", "4O", "<40", "40;")
        ),
        ("Take 15 mg~.", "15 mg", ". 5", Refusal.AMBIGUOUS_NUMBER),
        ("Over 180, 2 units.", ",", "", Refusal.TWO_NUMBERS),
        ("Take warfarin 5 mg.", "5 mg", "fifty", Refusal.IMPLAUSIBLE),
        ("Take 500 mg of metformin.", "metformin", "warfarin", Refusal.IMPLAUSIBLE),
    ],
)
def test_an_edit_that_would_spoil_a_dose_is_refused(spoken, word, edit, refusal):
    scene = said(spoken)
    rows, at = scene.rows, scene.id_of(word)
    scene.ask(Replace(at, edit) if isinstance(edit, str) else SetDose(at, *edit))
    assert (scene.refusal, scene.rows) == (refusal, rows)


@pytest.mark.parametrize(
    ("word", "typed", "dose"),
    [
        ("14", "40", "40 mg"),
        ("14", "40 mg", "40 mg"),
        ("14", "forty.", "40 mg"),
        ("14", "2,5", "2.5 mg"),
        ("14", "20mcg", "20 micrograms"),
        ("milligrams", "ml", "14 mL"),
        ("milligrams", "5 mL", "5 mL"),
    ],
)
def test_a_number_and_its_unit_are_edited_together(word, typed, dose):
    scene = said(APART)
    scene.ask(Replace(scene.id_of(word), typed))
    assert (scene.pinned, changed(scene)) == (f"Take {dose} daily.", [dose])


@pytest.mark.parametrize(
    ("spoken", "word", "typed", "shown"),
    [
        ("Take for mg.", "for", "4 mg", "Take 4 mg."),
        ("Take 2 tablets.", "tablets", "500 mg tablets", "Take two 500 mg tablets."),
        ("Take 2 tablets.", "2", "2 500 mg", "Take two 500 mg tablets."),
        ("Take 2 tablets.", "tablets", "gummies", "Take 2 gummies."),
        ("Take 2 tablets.", "2", "1½", "Take 1 1/2 tablets."),
        ("Take 5 mg.", "5 mg", "5 mg/kg", "Take 5 mg/kg."),
        ("Take 5 mg.", "5 mg", "2·5", "Take 2.5 mg."),
        ("Take 5 mg.", "5 mg", "\uff14\uff10\uff4d\uff47", "Take 40 mg."),
        ("Take 15_mg_per_kilogram.", "15 mg per kilogram", "10", "Take 10 mg per kilogram."),
    ],
)
def test_a_dose_keeps_each_part_once(spoken, word, typed, shown):
    scene = said(spoken)
    assert " ".join(scene.ask(Replace(scene.id_of(word), typed)).rows) == f"[Correction] {shown}"


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [("Take one daily. Rest.", Refusal.HALF_A_DOSE), ("Take 14mg daily. Rest.", Refusal.UNCHANGED)],
)
def test_a_passage_is_refused_if_it_loses_a_unit_or_changes_nothing(typed, refusal):
    assert retyped(said("Take 14 mg daily. Rest."), typed).refusal == refusal


def test_the_same_dose_in_another_form_confirms_it():
    scene = said("Take 14 mg~.")
    scene.ask(Replace(scene.id_of("14 mg"), "fourteen"))
    assert (scene.rows, scene.pinned) == (["[Confirmed] Take 14 mg."], "Take 14 mg.")


def test_a_curly_apostrophe_still_forbids():
    assert said("Take 5 mg.").ask(Say("Don\u2019t take it.")).pinned == ""


def test_a_run_of_number_words_does_not_hang_the_room():
    assert Consultation().ask(Say("hundred " * 24 + "x")).refusal is None


def test_an_implausible_dose_goes_out_only_if_the_doctor_insists():
    scene = Consultation().ask(Say("Take warfarin 500mg"))
    assert (scene.refusal, scene.rows) == (Refusal.IMPLAUSIBLE, [])
    assert scene.ask(Say("Take warfarin 500mg", insists=True)).pinned == "Take warfarin 500 mg"
    assert scene.ask(Replace(scene.id_of("Take"), "Use")).refusal is None


def test_a_typed_dose_takes_the_place_of_the_pinned_one():
    assert said("Take 14 mg daily.").ask(Say("Take 40mg daily.")).pinned == "Take 40 mg daily."


@pytest.mark.parametrize(
    ("spoken", "rivals", "offered"),
    [
        ("Take 15 mg~.", ("50 mg", "15", "milligrams", "14 enemas", "50", "fifteen may grams"), ["50 mg"]),
        ("Take warfarin 5 mg~.", ("50 mg", "9 mg", "5 micrograms"), ["9 mg"]),
        (COUNTED, ("to 200 mg", "200 mg", "2 to 200 mg", "two 400 mg"), ["two 400 mg"]),
        ("Take 14~ units.", ("40", "for"), ["40 units"]),
        ("Use 70/30~.", ("seventy third", "70 , 30", "75/25"), ["75/25"]),
        ("It is not~ bad.", ("now", ""), ["now"]),
    ],
)
def test_every_choice_for_a_dose_is_a_whole_and_sensible_one(spoken, rivals, offered):
    events = [replace(each, rivals=rivals) if each.doubtful else each for each in events_of(spoken)]
    [block] = log_fields(Consultation().tick(events).log)["blocks"]
    assert next(word["choices"] for word in block["words"] if word["is_doubtful"]) == offered


@pytest.mark.parametrize(
    ("typed", "pinned", "marked"),
    [
        ("Do not take 500 mg.", "Do not take 500 mg.", ["not", "take"]),
        ("Do not. Take 500 mg.", "", ["not"]),
        ("Do. Take 50 mg, then stop.", "Do. Take 50 mg, then stop.", ["50 mg", "then", "stop"]),
    ],
)
def test_words_are_inserted_and_stops_are_moved_across_sentences(typed, pinned, marked):
    scene = retyped(said("Do. Take 500 mg."), typed)
    assert (" ".join(scene.rows), scene.pinned, changed(scene)) == (f"[Correction] {typed}", pinned, marked)


def test_words_that_are_typed_again_keep_their_ids_doubts_and_notes():
    scene = said("Take 5 mg~ of metro prolol UNCLEAR daily.")
    dose = scene.id_of("5 mg")
    retyped(scene, "Take 5 mg of metoprolol [unclear] daily.")
    assert "Take 5 mg [?] of metoprolol [unclear] daily." in " ".join(scene.rows)
    assert (scene.id_of("5 mg"), changed(scene)) == (dose, ["metoprolol"])


def test_the_words_on_either_side_of_a_deleted_one_stand_out():
    scene = said("Do not drive today.")
    assert changed(scene.ask(Replace(scene.id_of("not"), ""))) == ["Do", "drive"]


@pytest.mark.parametrize("rows", [2, 3, 4])
@pytest.mark.parametrize("before", range(0, 40, 3))
def test_the_label_is_on_screen_when_the_changed_word_appears(rows, before):
    scene = said("word " * before + "take 14 mg daily.", rows=rows).wait(30)
    scene.ask(Replace(scene.id_of("14 mg"), "40"))
    while not changed(scene):
        scene.tick()
    assert "[Correction]" in " ".join(scene.rows)


def test_a_sentence_that_still_has_a_doubt_is_not_called_confirmed():
    scene = said("Take 5 mg~ of warfarin~.")
    assert scene.ask(Replace(scene.id_of("5 mg"), "5 mg")).rows[0].startswith("[Partly checked]")
    assert scene.ask(Replace(scene.id_of("warfarin"), "warfarin")).rows[0].startswith("[Confirmed]")


@pytest.mark.parametrize(
    ("wrong", "right", "named"),
    [("14 mg", "40 mg", "14 mg"), ("the left one", "the right one", "left"), ("not eat", "now eat", "not")],
)
def test_a_withdrawal_names_what_sets_the_wrong_sentence_apart(wrong, right, named):
    scene = said(
        " ".join(
            f"When you get home this evening after dinner take {each} please." for each in (wrong, right)
        )
    )
    note = " ".join(scene.wait(30).ask(Withdraw(scene.log.blocks[0].utterance)).rows)
    assert note.startswith('[Ignore "When you ...')
    assert named in note


def test_a_withdrawal_can_be_undone():
    scene = said("Take 5 mg.")
    utterance = scene.log.blocks[0].utterance
    scene.ask(Withdraw(utterance)).ask(Restore(utterance))
    assert (scene.rows, scene.pinned) == (["[Right after all] Take 5 mg."], "Take 5 mg.")


def test_a_dropped_sentence_that_is_restored_is_held_again():
    scene = said("Take 5 mg.", hold="all")
    utterance = scene.log.blocks[0].utterance
    assert scene.ask(Withdraw(utterance)).ask(Restore(utterance)).held == ["Take 5 mg ."]
    assert scene.send().rows == ["Take 5 mg."]


def test_a_confirmation_from_a_page_that_missed_a_correction_is_refused():
    scene = said("Take 14 mg~.")
    dose, seen = scene.id_of("14 mg"), scene.log.seen
    scene.ask(Replace(dose, "40"), seen).ask(Replace(dose, "14 mg"), seen)
    assert (scene.refusal, scene.pinned) == (Refusal.CHANGED, "Take 40 mg.")


def test_the_page_is_told_what_each_output_shows_and_what_the_patient_saw_of_held_text():
    scene = said("Ask Lucas.", hold="doubtful")
    [output] = view_message(scene.ask(Replace(scene.id_of("Lucas"), "Łukasz")).view)["outputs"]
    assert output["rows"][0]["parts"] == [("[Correction] Ask ", False), ("Lukasz", True), (".", False)]
    scene.say("Take 25 mg of").say("warfarin~")
    assert log_fields(scene.log)["blocks"][-1]["seen_start"] == "Take 25 mg of"
