import random

import numpy as np
import pytest

from daemon.asr.offline.setups import Setup, SetupKind
from models.files import ModelError
from models.medicines import medicines
from tools.cli.adaptation.examples import packed
from tools.cli.adaptation.labelling import Utterance, labelled
from tools.cli.adaptation.learning import batched, split
from tools.cli.adaptation.recordings import TranscribedRecording, turns_beside


def labels(heard, transcript):
    """Phrases are parted by "|". Each sample of a phrase's sound is its number."""
    guesses = [Utterance(np.full(8000, n), each.split()) for n, each in enumerate(heard.split("|"))]
    found = labelled(guesses, transcript.split(), medicines().__contains__)
    return [(sorted(set(each.sound.tolist())), " ".join(each.words)) for each in found]


def test_a_misheard_word_is_corrected_in_its_own_phrase():
    assert labels("take the met former | with foot", "take the metformin with food") == [
        ([0], "take the metformin"),
        ([1], "with food"),
    ]


def test_a_missed_word_beside_a_pause_joins_the_phrases():
    assert labels("please do | take it today | thanks", "please do not take it today thanks") == [
        ([0, 1], "please do not take it today"),
        ([2], "thanks"),
    ]


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("it was one twenty today", "it was one hundred twenty today"),
        ("take point five milligrams", "take zero point five milligrams"),
        ("so uh i i think it's fine", "so i think it is fine"),
        ("we need an m r i today", "we need an mri today"),
    ],
)
def test_another_way_to_write_the_same_speech_is_not_learned(heard, written):
    assert labels(heard, written) == [([0], heard)]


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("you should not take it with food", "you should take it with food"),
        ("you can't take it with food", "you can take it with food"),
        ("so don't stop the tablets", "so do stop the tablets"),
        ("give fifteen units tonight", "give fifty units tonight"),
        ("keep taking the metformin at night", "keep taking the metoprolol at night"),
        ("keep taking the aspirin tablets", "keep taking the tablets"),
        ("dial five five five then wait", "dial five five then wait"),
        ("keep taking the warfarin every single night", "keep taking the lisinopril every single night"),
        (
            "and then as i was saying we will stop the tablets today",
            "and then we will stop the tablets today",
        ),
        ("how is the knee", "what brings you in"),
        ("how is the knee much better", "how is the knee ~much ~better"),
    ],
)
def test_what_would_teach_a_wrong_meaning_is_left_out(heard, written):
    assert labels(f"good morning | {heard} | thank you", f"good morning {written} thank you") == [
        ([0], "good morning"),
        ([2], "thank you"),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_given_to_the_wrong_sound(seed):
    rng = random.Random(seed)
    said = [[f"w{chr(97 + n)}x{chr(97 + k)}" for k in range(rng.randint(3, 8))] for n in range(20)]
    heard = [[w if rng.random() > 0.1 else f"{w}s" for w in each if rng.random() > 0.05] for each in said]
    found = labels("|".join(map(" ".join, heard)), " ".join(map(" ".join, said)))
    assert sum(len(phrases) for phrases, _ in found) >= 12
    for phrases, text in found:
        assert text.split() == [word for n in phrases for word in said[n]]


@pytest.mark.parametrize("seed", range(5))
def test_packing_uses_each_utterance_once(seed):
    rng = np.random.default_rng(seed)
    utterances = [Utterance(rng.normal(size=rng.integers(2000, 100_000)), [str(n)]) for n in range(60)]
    packs = list(packed(utterances, 8, rng))
    assert sorted(int(word) for each in packs for word in each.words) == list(range(60))
    assert max(each.seconds for each in packs) <= 8
    assert np.mean([each.seconds for each in packs]) > 6.5


def test_a_long_example_is_learned_alone_and_none_is_lost():
    examples = [Utterance(np.zeros(16_000 * seconds), []) for seconds in (7, 13, 8, 6)]
    assert [[each.seconds for each in batch] for batch in batched(examples)] == [[13], [7, 8], [6]]


def phrases(count):
    return [Utterance(np.zeros(0), ["phrase", str(n), *["word"] * 8]) for n in range(count)]


def test_a_second_run_with_more_speech_tests_on_little_that_the_first_learned():
    learned, _ = split(phrases(200))
    _, tested = split(phrases(300))
    assert len(tested) == 60
    assert len({each.words[1] for each in learned} & {each.words[1] for each in tested}) <= 6


def test_a_phrase_that_is_said_twice_is_not_both_learned_and_tested():
    learned, tested = split(phrases(10) * 2)
    assert len(tested) == 4
    assert not {each.words[1] for each in learned} & {each.words[1] for each in tested}


def test_many_words_in_too_few_phrases_are_refused():
    with pytest.raises(ModelError, match="in 2 phrases"):
        split(phrases(2) * 5)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("125 µg", "one hundred twenty five micrograms"),
        ("½ a tablet (coughs) daily", "half a tablet daily"),
        ("take [unclear] daily", "take ~ daily"),
    ],
)
def test_written_forms_become_what_was_said(tmp_path, written, said):
    (tmp_path / "a.txt").write_text(f"Doctor: {written}")
    recording = TranscribedRecording(Setup(None, SetupKind.MONO, None), turns_beside(tmp_path / "a.wav"))
    assert list(recording.spoken()) == said.split()


@pytest.mark.parametrize("labels", [("", ""), ("Speaker:",) * 2, ("Lee:", "Anna:"), ("Lee:", "Patient:")])
def test_a_transcript_must_say_which_words_are_the_doctors(tmp_path, labels):
    (tmp_path / "a.txt").write_text("{} How are you?\n{} I keep coughing.\n".format(*labels) * 3)
    with pytest.raises(ModelError, match="which words are the doctor's"):
        turns_beside(tmp_path / "a.wav")
