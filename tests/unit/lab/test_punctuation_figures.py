import json

import pytest

from tools.lab.measure.punctuation import punctuation_figures

SAID = [("doctor", "Take 25 mg."), ("doctor", "Does it hurt?"), ("patient", "Why?"), ("doctor", "Call me.")]


@pytest.fixture
def measure(tmp_path):
    def measure(captions, said=SAID):
        rows = ["start\tend\tspeaker\ttext", *(f"0\t1\t{speaker}\t{text}" for speaker, text in said)]
        (tmp_path / "a.tsv").write_text("\n".join(rows))
        events = [{"type": "gap"}, *({"type": "word", "text": text} for text in captions.split())]
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, events)))
        return punctuation_figures([tmp_path / "a.wav"], ".jsonl")

    return measure


@pytest.mark.parametrize(
    "captions",
    [
        "Take 25 mg . Does it hurt ? Call me .",
        "take twenty five milligrams. um does it hurt? call me.",
        "Take 2.5 mg . Does it heart ? Call me .",
        "Take 25 mg . Does it ? Call me .",
        "Take 25 mg . Does it her to ? Call me .",
    ],
)
def test_right_marks_count_whatever_the_words(measure, captions):
    assert measure(captions) == {
        "questions": 1,
        "questions_marked": 100,
        "statements": 2,
        "statements_marked": 0,
        "end_precision": 100,
        "end_recall": 100,
        "end_f1": 100,
        **dict.fromkeys(("comma_precision", "comma_recall", "comma_f1")),
    }


def test_a_comma_is_no_sentence_end_and_a_stop_no_comma(measure):
    figures = measure("No . If it hurts , stop , now .", [("doctor", "No, if it hurts, stop now.")])
    assert (figures["comma_precision"], figures["comma_recall"], figures["end_f1"]) == (50, 50, 66.7)


@pytest.mark.parametrize(
    "captions",
    [
        "Take 25 mg . Does it hurt . Call me .",
        "Take 25 mg . Does it hurt . ? Call me .",
        "Take 25 mg . Does it hurt call me ?",
        "Take 25 mg . Does it ? hurt call me .",
        "Take 25 mg ? Call me .",
        "",
    ],
)
def test_a_question_mark_counts_only_at_the_question_s_end(measure, captions):
    assert measure(captions)["questions_marked"] == 0


def test_false_and_missed_marks_are_counted(measure):
    figures = measure("Take . 25 . mg does it hurt ? Call me ?")
    assert (figures["statements_marked"], figures["end_precision"], figures["end_recall"]) == (50, 50, 66.7)


def test_a_reference_may_have_a_row_for_each_word(measure):
    said = [("doctor", word) for word in "Any pain, um? Dr. Lee asked.".split()]
    figures = measure("Any pain ? Doctor Lee asked .", said)
    assert (figures["questions_marked"], figures["statements"], figures["end_precision"]) == (100, 1, 100)


def test_no_sentences_give_no_percentages(measure):
    assert measure("", said=[])["questions_marked"] is None
