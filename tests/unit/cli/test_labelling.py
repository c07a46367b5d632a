import random

import numpy as np
import pytest

from tools.cli.adaptation.examples import packed
from tools.cli.adaptation.labelling import Utterance, labelled


def labels(heard, transcript):
    """Phrases are parted by "|". Each sample of a phrase's sound is its number."""
    guesses = [Utterance(np.full(8000, n), each.split()) for n, each in enumerate(heard.split("|"))]
    found = labelled(guesses, transcript.split())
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
