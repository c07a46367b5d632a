import re

import numpy as np
import pytest

from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.itn.punctuator import Punctuator
from daemon.asr.itn.writer import LONGEST_WAIT_S, MOST_HELD, SpokenWord, Writer
from models.punctuation.model import Punctuation
from tests.support import caption_of
from tests.support.speaking import CASING
from tools.lab.measure.typed_speech import dictate

PUNCTUATION = Punctuation.shipped()


def written(speech):
    """A number in `speech` is a pause of that many seconds, and a word after ">" corrects the last."""
    return dictate(Writer(Punctuator(PUNCTUATION), CASING), re.sub(r"\d[\d.]*", r"(\g<0> s)", speech))


@pytest.mark.parametrize(
    ("speech", "caption"),
    [
        (
            "take twenty five milligrams of metoprolol twice a day 2 does it hurt",
            "Take 25 mg of metoprolol twice a day. Does it hurt?",
        ),
        ("i will see you on monday about the eliquis", "I will see you on Monday about the Eliquis."),
        ("take twenty five 1.2 milligrams at night", "Take 25 mg at night."),
        ("it should not 0.3 take five hundred milligrams", "It should not. Take 500 mg."),
        ("it should not take five minutes", "It should not take 5 minutes."),
        ("she should not 0.2 take two tablets", "She should not take 2 tablets."),
        ("do not 6 take two tablets", "Do not take 2 tablets."),
        ("take point 4 five milligrams", "Take point five milligrams."),
        ("take six >sixty units at night", "Take 60 units at night."),
    ],
)
def test_what_the_patient_reads(speech, caption):
    events = written(speech)
    assert caption_of(events) == caption
    assert not any(event.corrects for event in events)


def test_a_correction_repeats_the_whole_of_what_was_shown():
    *_, correction, _ = written("take fifty milligrams >micrograms")
    assert (correction.corrects, correction.text) == ("50 mg", "50 micrograms")


def test_a_correction_after_the_mark_names_the_word_and_is_not_lost():
    *_, correction, _ = written("the dose is two 5 >ten")
    assert (correction.corrects, correction.text) == ("2", "10")


def test_a_corrected_word_can_begin_a_prohibition():
    assert caption_of(written("do now >not 6 take two tablets")).split()[2:] == [
        "not",
        "take",
        "2",
        "tablets.",
    ]


def test_endless_counting_is_shown_as_it_goes():
    speech = "one two three twenty five hundred " * 200
    events = written(speech)
    assert caption_of(events).lower().rstrip(".?").split() == speech.split()
    assert max(event.shown - event.start for event in events) < 0.3 * (MOST_HELD + 2)


def test_a_last_number_and_its_mark_do_not_wait_for_ever():
    events = written("your pressure is one fifty over ninety 60")
    assert caption_of(events).split()[-1] == "150/90."
    assert events[-1].shown - events[-1].end <= LONGEST_WAIT_S + 0.1


@pytest.mark.parametrize("seed", range(10))
def test_no_pause_makes_a_numeral_unsafe_or_loses_a_no(seed):
    words = ["twenty", "five", "hundred", "point", "no", "take", "milligrams", "a", "0.9", "2", "5"]
    speech = " ".join(np.random.default_rng(seed).choice(words, 150))
    caption = caption_of(written(speech))
    assert not re.search(r"\d[.?]? \d|(?<!\d)\.\d|\.\d*0\b", caption)
    assert caption.lower().count("no") == speech.count("no")


@pytest.mark.parametrize(
    ("speech", "text"),
    [
        ("take sign at fifty 0.3 two hundred at night", "50/200"),
        ("avoid advil aleve and aspirin 0.3 naproxen", "Advil, Aleve"),
        ("avoid aspirin 0.3 naproxen", "aspirin, naproxen"),
        ("if she does not 0.3 give it again", "does not, give"),
        ("your p h 0.3 q nine was six", "PHQ-9"),
        ("it is spelled k o h 2 your g c s was fine", "GCS"),
    ],
)
def test_forms_that_survive_a_misheard_or_broken_neighbour(speech, text):
    assert text in caption_of(written(speech))


def test_a_dose_is_corrected_whichever_way_its_unit_is_spelt():
    assert [each.replaces for each in written("use two litres 0.3 no 0.2 three liters") if each.replaces] == [
        "2 litres"
    ]


@pytest.mark.parametrize(("confidence", "is_doubtful"), [(0.4, True), (0.9, False)])
def test_a_spelt_word_is_as_sure_as_its_weakest_letter(confidence, is_doubtful):
    writer, words = Writer(Punctuator(PUNCTUATION), CASING), []
    for text in "spelled k h a n".split():
        words += writer.add(SpokenWord(text, 0, 0, WordConfidence(confidence if text == "h" else 0.9)), [], 0)
    [name] = (each for each in words + writer.close(0, Boundary()) if each.text == "K-H-A-N")
    assert name.doubtful == is_doubtful


def test_a_term_s_first_word_waits_while_the_rest_is_half_heard():
    writer = Writer(Punctuator(PUNCTUATION), {"saint john's wort": "St John's wort"})
    assert writer.add(SpokenWord("saint", 0, 0), ["john's", "wh"], 0) == []


@pytest.mark.parametrize(
    ("speech", "marked"),
    [
        ("keep metformin 0.3 glipizide 0.3 stop", ["stop"]),
        ("stop metformin 0.3 glipizide 0.3 keep the insulin", []),
        ("stop metformin 0.3 keep glipizide", []),
    ],
)
def test_a_bare_order_after_a_list_of_drugs_is_doubtful(speech, marked):
    assert [each.text.lower() for each in written(speech) if each.doubtful] == marked
