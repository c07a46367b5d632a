import pickle

import numpy as np
import pytest

from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.itn.punctuator import Punctuator
from models.punctuation.model import Punctuation

MODEL = Punctuation.shipped()
DICTATION = (
    "take one tablet every morning | keep the dressing dry for two days | call us if the fever comes back | "
    "your blood pressure is a little high | we will check it again next month | "
)


def captioned(speech, pause_s=1.0, sentences=None):
    """`speech` as the daemon would show it. A bar is a pause."""
    sentences = sentences or Punctuator(MODEL)
    phrases = [phrase.split() for phrase in speech.split("|")]
    words = [word for phrase in phrases for word in phrase]
    pauses = [0.0 if n else pause_s for phrase in phrases for n in range(len(phrase))]
    shown = ""
    for n, (word, pause) in enumerate(zip(words, pauses, strict=True)):
        for silence_s in np.arange(0.6, pause, 0.1):
            shown += sentences.mark_in_silence(Boundary(silence_s), is_answered=False) or ""
        shown += f"{sentences.mark_before(words[n : n + 3], Boundary(pause)) or ''} {word}"
        sentences.add(word)
    return shown.strip() + (sentences.close(Boundary()) or "")


def after(words):
    sentences = Punctuator(MODEL)
    for word in words.split():
        sentences.add(word)
    return sentences


@pytest.mark.parametrize(
    "written",
    [
        "does it hurt?",
        "do you take it with food?",
        "do not take it with food.",
        "what brings you in today?",
        "what we will do is order a chest x ray.",
        "when did the pain start?",
        "when the pain starts take two tablets.",
        "any fever or chills?",
        "will it make you drowsy?",
        "are you taking zorbatinib?",
    ],
)
def test_questions_are_told_from_statements_that_begin_alike(written):
    assert captioned(DICTATION + written[:-1]).replace(",", "").endswith(f". {written}")


def test_a_plain_end_needs_no_pause():
    assert captioned("do you have any allergies do you smoke") == "do you have any allergies? do you smoke?"


def test_a_short_denial_is_kept_apart_from_the_order_after_it():
    shown = captioned(DICTATION + "will it make you drowsy | it should not | take five hundred milligrams")
    assert shown.endswith("drowsy? it should not. take five hundred milligrams.")


@pytest.mark.parametrize("pause_s", [0.12, 0.3])
@pytest.mark.parametrize(
    "order", ["take two tablets a day", "use ten units at night", "take five milligrams"]
)
def test_the_shortest_pause_parts_a_denial_from_a_dose_whatever_follows_that(order, pause_s):
    shown = after("it should not").mark_before(order.split(), Boundary(pause_s))
    assert shown == "."


@pytest.mark.parametrize("rest", ["be taken with food", "hurt at all"])
@pytest.mark.parametrize("pause_s", [0.5, 1.2])
def test_a_denial_is_kept_with_words_that_are_no_order(rest, pause_s):
    assert captioned(f"{DICTATION}it should not | {rest}", pause_s).endswith(f"it should not {rest}.")


@pytest.mark.parametrize("pause_s", [0.4, 1.0, 6.0])
@pytest.mark.parametrize("start", ["do not", "please don't", "never", "you must not", "if it hurts, do not"])
def test_no_pause_parts_a_prohibition_from_its_verb(start, pause_s):
    said = start.replace(",", "")
    assert captioned(f"{DICTATION}{said} | take two tablets", pause_s).endswith(f"{start} take two tablets.")
    assert after(said).mark_in_silence(Boundary(pause_s), is_answered=True) is None


def test_a_whole_question_is_marked_at_once_and_only_once():
    sentences = after("have you had any chest pain")
    assert sentences.mark_in_silence(Boundary(0.6), is_answered=False) == "?"
    assert sentences.mark_in_silence(Boundary(3.0), is_answered=True) is None
    assert sentences.mark_before(["okay", "and"], Boundary(3.0)) is None
    assert sentences.close(Boundary()) is None


@pytest.mark.parametrize("words", ["have you had any", "take it with the", "okay and"])
def test_an_unfinished_sentence_stays_open(words):
    assert after(words).mark_in_silence(Boundary(0.6), is_answered=False) is None
    assert after(words).mark_in_silence(Boundary(4.0), is_answered=False) is None


def test_the_rest_of_a_question_closed_too_early_is_a_question():
    assert captioned("have you had a fever | or any chills", pause_s=3.0).endswith("? or any chills?")


def test_nothing_is_marked_before_the_first_word():
    sentences = Punctuator(MODEL)
    assert sentences.mark_in_silence(Boundary(9.0), is_answered=True) is None
    assert sentences.mark_before(["hello"], Boundary(9.0)) is None
    assert sentences.close(Boundary()) is None


def test_endless_speech_takes_no_more_memory():
    sentences = after("and then the " * 10)
    size = len(pickle.dumps(sentences))
    for word in "and then the ".split() * 500:
        sentences.add(word)
    assert len(pickle.dumps(sentences)) < size + 100


@pytest.mark.parametrize(
    "written",
    [
        "no, | exercise is good for you.",
        "no exercise for a week.",
        "if you can't, | ring the clinic.",
        "if you can't sleep, | take one.",
        "if your ankles swell, | double the dose.",
        "use no more than three.",
        "avoid grapefruit, | pomelo, | marmalade.",
    ],
)
def test_a_short_pause_gives_the_comma_that_carries_the_meaning(written):
    speech = written.replace(",", "").rstrip(".")
    assert captioned(speech, pause_s=0.3) == written.replace(" |", "")


def test_a_time_goes_with_the_order_that_the_shorter_pause_joins_it_to():
    sentences, shown = Punctuator(MODEL), ""
    words = "nothing to drink after ten until six you may have water".split()
    for n, word in enumerate(words):
        boundary = Boundary({"until": 0.6, "you": 0.3}.get(word, 0.0))
        shown += f"{sentences.mark_before(words[n : n + 3], boundary) or ''} {word}"
        sentences.add(word)
    assert "until six, you may" in shown


@pytest.mark.parametrize("pause_s", [0.3, 0.9])
@pytest.mark.parametrize(
    "speech",
    [
        "take no | more than two",
        "she must not | drive",
        "it isn't | safe",
        "no | more than two tablets",
        "the scan showed no | clot",
        "don't ever | take more than six",
        "do not for any reason | take two",
        "your child should never | have two",
        "this should not | take three days",
        "do not have more | than two",
    ],
)
def test_no_hesitation_parts_a_negation_from_what_it_denies(speech, pause_s):
    assert captioned(speech, pause_s) == f"{speech.replace(' |', '')}."


@pytest.mark.parametrize("written", ["no fasting is required.", "no tumour was seen.", "no, it is not."])
def test_with_no_pause_a_no_goes_with_the_noun_after_it(written):
    assert captioned(written.replace(",", "").rstrip(".")) == written
