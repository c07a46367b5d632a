import gc
import subprocess
import sys
import weakref
from dataclasses import replace

import pytest

from daemon.protocol.commands import Hold, Refusal, Replace, Say, Seen, Send, SetDose, Withdraw
from daemon.protocol.events import Speaker
from daemon.protocol.recogniser import PatientWords
from daemon.room.archive.file_format import SavedUtterance
from daemon.room.archive.recorder import TranscriptRecorder
from daemon.room.visit import changes
from daemon.room.visit.log import VisitLog
from daemon.room.web.messages import log_fields, view_message
from daemon.settings import TranscriptSettings
from hw.device import Control
from tests.support.consulting import Consultation, events_of, heard


def log_with(text, hold=Hold.OFF):
    log = VisitLog(hold)
    log.add_speech(events_of(text), 0)
    return log


def revision(old, new):
    return [replace(heard(new)[0], corrects=old)]


def recording(log):
    recorder = TranscriptRecorder()
    recorder.arrange(TranscriptSettings(allowed=True), 0)
    recorder.switch(True, 0)
    recorder.follow(log, 0, is_live=True, is_told=True)
    return recorder


def test_a_word_keeps_its_id_and_its_original_text_through_revisions_and_edits():
    log = log_with("take 14 mg")
    [before] = log.utterances
    log.add_speech(revision("14 mg", "40 mg"), 1)
    log.edit(Replace(before.words[1].id, "45"), 2)
    [after] = log.utterances
    assert (after.id, [word.id for word in after.words]) == (before.id, [word.id for word in before.words])
    assert (after.words[1].original_text, after.words[1].text) == ("40 mg", "45 mg")


@pytest.mark.parametrize("refusal", [each for each in Refusal if each is not Refusal.TOO_LATE])
def test_a_refused_edit_changes_nothing(refusal):
    log = log_with("Hello. Take 14 mg", Hold.ALL)
    log.edit(Say("Use two 5 mg tablets of warfarin"), 0)
    use, counted, *_ = (word.id for word in log.utterances[1].words)
    gone, dose, seen = log.utterances[0], log.utterances[2].words[1].id, Seen(log.visit, log.version)
    log.edit(Withdraw(gone.id), 1)
    log.add_speech(revision("14 mg", "40 mg"), 1)
    edit, seen = {
        Refusal.EARLIER_VISIT: (Say("hello"), Seen(VisitLog().visit, log.version)),
        Refusal.WORD_GONE: (Replace(gone.words[0].id, "Hi"), None),
        Refusal.UTTERANCE_GONE: (Withdraw(gone.id), None),
        Refusal.CHANGED: (Send(dose), seen),
        Refusal.EMPTY: (Say(" "), None),
        Refusal.LONG_WORD: (Replace(dose, "x" * 61), None),
        Refusal.LONG_LINE: (Say("x" * 201), None),
        Refusal.LONG_PASSAGE: (Replace(dose, "x" * 1001, through=dose), None),
        Refusal.CANNOT_JOIN: (Replace(use, "Rest", through=dose), None),
        Refusal.HALF_A_DOSE: (Replace(dose, "mg"), None),
        Refusal.WHICH_PART: (Replace(counted, "3"), None),
        Refusal.BAD_COUNT: (SetDose(counted, "many", "5", "mg"), None),
        Refusal.AMBIGUOUS_NUMBER: (Say("1.000 mg"), None),
        Refusal.TWO_NUMBERS: (Replace(log.utterances[2].words[0].id, "Take 1"), None),
        Refusal.UNCHANGED: (Replace(use, "Use two 5mg", through=counted), None),
        Refusal.IMPLAUSIBLE: (SetDose(counted, "2", "500", "mg"), None),
    }[refusal]
    before = log.version, list(log.utterances)
    assert log.edit(edit, 2, seen) is refusal
    assert (log.version, log.utterances) == before


def test_each_step_publishes_its_change():
    log, published = VisitLog(Hold.DOUBTFUL), []
    log.subscribe(lambda made, _: published.append(type(made[-1])))
    for events in (heard("take 14 mg"), revision("14 mg", "40 mg"), heard("warfarin~"), heard("daily")):
        log.add_speech(events, 0)
    [said] = log.utterances
    for edit in (Send(said.words[-1].id), Replace(said.words[1].id, "4"), Withdraw(said.id)):
        log.edit(edit, 1)
    for text in ("FOREIGN", "FOREIGN", "|"):
        log.add_speech(events_of(text), 2)
    assert published == [
        *(changes.Released, changes.Revised, changes.Recalled, changes.Change),
        *(changes.Released, changes.Corrected, changes.Withdrawn),
        *(changes.Released, changes.NoteRepeated, changes.Paused),
    ]


def test_a_very_old_utterance_can_be_corrected():
    scene = Consultation().say("take 14 mg .")
    dose = scene.id_of("14 mg")
    for _ in range(60):
        scene.say("fine .")
    scene.wait(60).ask(Replace(dose, "40"))
    assert scene.rows == ["[Correction] take 40 mg."]
    assert len(scene.log.utterances) <= 30 < len(scene.room.log.utterances)


def test_an_old_utterance_that_is_recalled_comes_back_into_view():
    scene = Consultation("doubtful").say("take 14 mg .")
    for _ in range(40):
        scene.ask(Say("hello"))
    assert scene.tick(revision("14 mg", "40 mg~")).held == ["take 40 mg ."]


def test_a_confirmed_correction_does_not_become_a_second_dose():
    scene = Consultation().tick([*events_of("take 14 mg GAP then"), *revision("14 mg", "40 mg~")])
    scene.ask(Replace(scene.id_of("40 mg"), "40 mg")).wait(3)
    assert "[correction: 40 mg]" in scene.rows[-1]
    assert log_fields(scene.log)["blocks"][0]["words"][-1]["is_replacement"]


def test_the_patients_words_reach_no_caption_or_page_and_cannot_be_edited():
    scene = Consultation().say("hello")
    scene.room.log.add_patient_speech(heard("secret 5 mg ."), scene.now)
    [said] = scene.room.log.patient_utterances
    assert said.speaker is Speaker.PATIENT
    assert scene.ask(Send(said.words[-1].id)).refusal is Refusal.WORD_GONE
    assert scene.ask(Withdraw(said.id)).refusal is Refusal.UTTERANCE_GONE
    assert "secret" not in f"{scene.view}{view_message(scene.view)}{log_fields(scene.log)}"


def test_a_new_visit_frees_the_old_log_without_waiting_for_the_garbage_collector():
    scene = Consultation().say("take 14 mg .")
    old = weakref.ref(scene.room.log.utterances[0])
    gc.disable()
    try:
        scene.press(Control.NEW_VISIT)
        assert old() is None
    finally:
        gc.enable()


def test_the_last_words_of_an_ended_visit_are_saved_and_then_forgotten():
    recorder = recording(VisitLog())
    draft = recorder.draft
    recorder.end(5)
    recorder.add_patient_speech([PatientWords(draft.id, tuple(heard("secret .")))], 6)
    assert recorder.entries()[-1][1].parts[0].text == "secret"
    assert not draft.log.patient_utterances


def test_a_pause_does_not_save_an_utterance_again():
    recorder = recording(log := VisitLog())
    for text in ("Hello.", "|", "|"):
        log.add_speech(events_of(text), 1)
    assert sum(isinstance(record, SavedUtterance) for _, record in recorder.entries()) == 1


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        ("daemon.room.main, daemon.room.web.server", ["daemon.asr.frontend", "daemon.recogniser", "numba"]),
        ("daemon.recogniser.main", ["daemon.room"]),
    ],
)
def test_neither_process_loads_the_code_of_the_other(modules, forbidden):
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(forbidden) & set(loaded)
