"""Both exports note what is missing from them, where it is missing."""

import re
from dataclasses import replace

import pytest

from daemon.common.clock import Moment
from daemon.protocol.commands import Hold, Replace, SetHold, Withdraw
from daemon.protocol.events import Word
from daemon.room.archive.draft import TranscriptDraft
from daemon.room.archive.file_format import Heading, SaveState, line_of, read_transcript
from daemon.room.visit.log import VisitLog
from daemon.room.visit.utterance import LogWord, Utterance
from hw.device import Control
from tests.support.saving import Saved
from tools.cli.visit_export import plain
from tools.cli.visit_export.large_print import DELETED, LEFT_OUT, TAKEN_BACK, UNSAVED, large_print


def untagged(html):
    return re.sub("<.*?>", "", html)


def copy_of(transcript):
    return untagged(large_print(transcript).partition("<main>")[2]).strip().splitlines()


@pytest.mark.parametrize("between", [lambda it: it, lambda it: it.wait(301).press(Control.PAUSE)])
def test_a_sentence_held_before_saving_or_in_an_earlier_visit_is_noted_once_sent(tmp_path, between):
    visit = between(Saved(tmp_path).ask(SetHold(Hold.ALL)).say("Stop aspirin .")).turn(True)
    visit.say("Rest .").send()
    assert visit.lines() == [f"Doctor: {plain.UNSAVED} Rest."]
    assert copy_of(visit.transcript()) == [untagged(UNSAVED), "Rest."]
    assert b"aspirin" not in next(iter(visit.paths.values())).read_bytes()
    visit.turn(False).ask(Withdraw(visit.log.blocks[0].utterance))
    assert copy_of(visit.transcript())[:2] == [TAKEN_BACK, "Rest."]


def test_a_deleted_word_is_marked(tmp_path):
    visit = Saved(tmp_path).turn(True).say("Do not take it .")
    assert copy_of(visit.ask(Replace(visit.id_of("not"), "")).transcript()) == [f"Do {DELETED} take it."]


def test_a_gap_is_noted_before_the_first_word_and_before_a_final_pause(tmp_path):
    visit = Saved(tmp_path).turn(True).turn(False).say("Private .").turn(True).say("Rest .")
    visit.turn(False).say("Private .").turn(True).press(Control.PAUSE).press(Control.NEW_VISIT)
    assert copy_of(visit.transcript()) == [LEFT_OUT, "Rest.", LEFT_OUT]
    assert visit.lines()[0] == "[the transcript was turned off]"


DO, NOT, STOP, TAKE, IT, END = (
    LogWord(n, Word(text, n, n, n)) for n, text in enumerate(["Do", "not", ".", "take", "it", "."], 1)
)
NEVER = LogWord(9, Word("", 4, 4, 4), ("never",))


def told(number, *words):
    return Utterance(number, words=words, shown=len(words), last_shown=words)


WHOLE, HALVES = told(1, DO, NOT, TAKE, IT, END), [told(1, DO, NOT, STOP), told(2, TAKE, IT, END)]
JOINED = Utterance(1, words=(DO, NOT, STOP), is_joined=True)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([WHOLE, told(1, DO, TAKE, IT, END), told(1, DO, TAKE, IT, END)], f"Do {DELETED} take it."),
        ([WHOLE, told(1, TAKE, END)], f"{DELETED} take {DELETED}."),
        ([WHOLE, told(1, DO, NEVER, TAKE, IT, END)], "Do never (corrected) take it."),
        ([WHOLE, replace(WHOLE, shown=0, is_withdrawn=True), WHOLE], "Do not take it."),
        ([told(1, DO, NOT, replace(STOP, edits=("",)), TAKE, IT, END)], "Do not take it."),
        ([*HALVES, told(2, *WHOLE.words), JOINED, told(2, *WHOLE.words)], "Do not take it."),
        ([*HALVES, JOINED, told(2, DO, TAKE, IT, END)], f"Do {DELETED} take it."),
    ],
)
def test_edits_that_reshape_an_utterance(tmp_path, steps, expected):
    draft = TranscriptDraft(0, VisitLog())
    records = [Heading(Moment.now(), 7), draft.enter(SaveState.RESUMED, 0)]
    records += [draft.saved_form(each, 10) for each in steps]
    (path := tmp_path / "visit.jsonl").write_bytes(b"".join(map(line_of, records)))
    transcript = replace(read_transcript(path), is_whole=True)
    assert copy_of(transcript) == [expected]
    text = expected.replace(DELETED, plain.DELETED).replace(" (corrected)", plain.CORRECTED)
    assert plain.plain_text(transcript)[11:] == f"Doctor: {text}\n"
