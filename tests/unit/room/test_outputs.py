"""Commas, notes and self-corrections read the same on every output."""

import io
import re
from dataclasses import replace

import pytest

from daemon.asr.offline.formats import Transcript, TranscriptFormat
from daemon.asr.offline.turns import turns_of
from daemon.protocol.commands import Replace, Withdraw
from daemon.protocol.events import Speaker, json_line
from daemon.room.captions.screens import timed_frames
from daemon.settings import ReadingSettings
from daemon.text.cues import cues_of, lines_of
from hw.panel.status_picture import pages_of
from hw.text.terminal import Terminal
from hw.views import Check, Layout
from tests.support.consulting import Consultation, events_of
from tests.support.saving import Saved
from tools.cli.analysis.normalising import plain_words
from tools.cli.analysis.reading import read_transcript
from tools.cli.showing import show
from tools.cli.visit_export.large_print import large_print


def without_pauses(events):
    return [event for event in events if event.type != "record_end"]


def terminal(events, _):
    show(events, Terminal(screen := io.StringIO()))
    return screen.getvalue()


def rows(events, _):
    scene = Consultation()
    for event in events:
        scene.tick([event])
    return " ".join(scene.rows)


def display(events, _):
    return " ".join(Consultation("all").tick(events).status.held.rows)


def saved(events, folder):
    scene = Saved(folder).turn(True).wait(1)
    return scene.tick([replace(event, start=scene.now) for event in without_pauses(events)])


def plain_copy(events, folder):
    return saved(events, folder).lines()[0].removeprefix("Doctor: ")


def large_copy(events, folder):
    return re.sub("<.*?>", "", large_print(saved(events, folder).transcript()).partition("<main>")[2])


def subtitles(events, _):
    return " ".join(cue.text for cue in cues_of(events))


def text_file(events, _):
    return " ".join(lines_of(events))


def transcribed(events, _):
    return turns_of({Speaker.DOCTOR: without_pauses(events)})[0].text


@pytest.mark.parametrize(
    "output", [terminal, rows, display, plain_copy, large_copy, subtitles, text_file, transcribed]
)
@pytest.mark.parametrize(
    ("said", "read"),
    [
        ("Well, rest, please.", "Well, rest, please."),
        ("On day 2, 250 mg.", "On day 2; 250 mg."),
        ("Take 60, sorry, 16_units<60.", "Take 60, sorry, [correction: 16 units]."),
        ("Do UNCLEAR drive, UNCLEAR.", "Do [unclear] drive, [unclear]."),
        ("FOREIGN | FOREIGN Yes FOREIGN.", "[another language] Yes [another language]."),
    ],
)
def test_every_output_agrees(output, said, read, tmp_path):
    assert " ".join(output(events_of(said), tmp_path).split()) == read


@pytest.mark.parametrize("width", range(17, 45))
def test_no_row_ends_in_a_comma_between_two_numerals(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    events = events_of(f"{'x' * (width % 13 + 1)} go down by 40, 30, 20, 10, 8, 6, 4 |, 2, 1 mg.")
    [(_, page), _] = timed_frames(events, Layout(9, lambda text: len(text) / width), ReadingSettings())
    [line] = lines_of(without_pauses(events))
    for text in (
        "\n".join(row.text for row in page.rows),
        "\n".join(cue.text for cue in cues_of(events)),
        "\n".join(pages_of(line, width, None)[0]),
        terminal(events, None),
    ):
        assert re.findall(r"\d+", text) == "40 30 20 10 8 6 4 2 1".split()
        assert not re.search(r"\d,\s*\n|\d,\d|\d \d", text)
        assert re.search(r"\d, \d", text)


def test_a_comma_ends_no_block_cue_or_turn():
    events = events_of("If it aches, take 9 mg~, at night.")
    assert Consultation("doubtful").tick(events).held == ["If it aches , take 9 mg , at night ."]
    assert len(list(cues_of(events))) == 1
    turns = turns_of({Speaker.BOTH: events})
    assert (len(turns), TranscriptFormat.VTT.written(Transcript(turns, 1, "mono")).count("-->")) == (1, 1)


def test_a_subtitle_parts_a_negation_from_what_follows_its_comma():
    assert [cue.text for cue in cues_of(events_of("No, rest is best."))] == ["No,\nrest is best."]


def test_the_rest_of_a_withdrawn_sentence_does_not_look_whole_after_a_comma():
    scene = Consultation().say("If it aches")
    scene.ask(Withdraw(scene.log.blocks[0].utterance)).say(", take 5 mg .")
    assert scene.rows[-1] == "[words missing] take 5 mg."


def test_marks_that_meet_where_a_word_was_deleted_become_one():
    scene = Consultation().say("Rest , well , now , please .")
    scene.ask(Replace(scene.id_of("well"), "")).ask(Replace(scene.id_of("please"), ""))
    assert scene.rows == ["[Correction] Rest, now."]


def test_a_doubtful_negation_is_checked_without_the_comma_before_it():
    assert Consultation().say("Yes , not~ today .").status.checks == (Check("not", True),)


def test_the_copy_knows_that_a_sentence_that_stops_at_a_comma_is_not_finished(tmp_path):
    assert "[not finished]" in large_copy(events_of("Take 5 mg,"), tmp_path)


def test_the_copy_explains_its_notes(tmp_path):
    copy = large_print(saved(events_of("FOREIGN 60, sorry, 16<60."), tmp_path).transcript())
    key = copy.partition("<main>")[0]
    assert "[another language]" in key
    assert "[correction: " in key


def test_a_patients_sentence_goes_on_after_a_comma(tmp_path):
    scene = Saved(tmp_path).turn(True).wait(1)
    scene.tick(patient=scene.patient_says("No , it aches ."))
    assert [len(each.parts) for each in scene.transcript().records if each.type == "said"] == [5]


def test_another_language_stays_in_view_for_as_long_as_it_goes_on():
    scene = Consultation()
    for seconds in (6, 6, 6, 20, 1):
        assert scene.tick(events_of("FOREIGN |")).rows == ["[another language]"]
        assert scene.wait(seconds).rows or seconds > 10
    assert [word.text for word in scene.log.blocks[0].words] == ["[another language]"]


def test_words_typed_over_a_note_make_the_sentence_whole():
    scene = Consultation().tick(events_of("Do UNCLEAR take 5 mg."))
    scene.ask(Replace(scene.id_of("[unclear]"), "not"))
    assert (scene.rows, scene.pinned) == (["[Correction] Do not take", "5 mg."], "Do not take 5 mg.")


def test_a_self_correction_stays_one_when_the_doctor_edits_it():
    scene = Consultation().say("Take 60 , sorry , 16_units~<60 .")
    scene.ask(Replace(scene.id_of("16 units"), "6 units"))
    assert " ".join(scene.rows) == "[Correction] Take 60, sorry, [correction: 6 units]."
    assert scene.pinned == "Take 6 units."


def test_captions_are_scored_as_the_words_that_were_said(tmp_path):
    events = events_of("Over 180, 2 units. Take 60, sorry, 16_units<60. Of aspirin, no, warfarin<aspirin.")
    (path := tmp_path / "events.jsonl").write_text("".join(map(json_line, events)))
    said = plain_words("Over 180, 2 units. Take 60, sorry, 16 units. Of aspirin, no, warfarin.")
    assert plain_words(read_transcript(path).turns[0][1]) == plain_words(lines_of(events)[0]) == said
