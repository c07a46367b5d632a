import numpy as np
import pytest

from daemon.asr.decoder.hypothesis import Rarity, WordHypothesis
from daemon.asr.decoder.stabiliser import CAREFUL_WAIT, UNKNOWN_WAIT, Stabiliser


def path(text, certainty=0.9):
    """From words with their frames: "take@3 two@6". A capital marks a drug."""
    pairs = (word.split("@") for word in text.split())
    return [
        WordHypothesis(
            word.lower(), int(frame), int(frame), certainty, Rarity.TERM if word.istitle() else Rarity.USUAL
        )
        for word, frame in pairs
    ]


def shown(*passes, frames=20):
    stabiliser = Stabiliser()
    return [
        " ".join(hypothesis.text for hypothesis in stabiliser.commit(path(each), frames)[0])
        for each in passes
    ]


def test_a_doubtful_word_holds_back_those_after_it():
    words = [*path("a@1", 1), *path("cough@4", 0.5), *path("then@8", 1)]
    assert Stabiliser().commit(words, frames=12) == (words[:1], words[1:])


@pytest.mark.parametrize(
    ("word", "wait"),
    [
        (WordHypothesis("pain", 0, 0, 1), 0),
        (WordHypothesis("pain", 0, 0, 0.98), 1),
        (WordHypothesis("pain", 0, 0, 0.9), 3),
        (WordHypothesis("any", 0, 0, 0.99, may_grow=True), 4),
        (WordHypothesis("can", 0, 0, 0.99), 4),
        (WordHypothesis("pain", 0, 0, 0.8), 6),
        (WordHypothesis("pain", 0, 0, 0.5), CAREFUL_WAIT),
        (WordHypothesis("six", 0, 0, 0.99), CAREFUL_WAIT),
        (WordHypothesis("don't", 0, 0, 1), CAREFUL_WAIT),
        (WordHypothesis("sildenel", 0, 0, 1, Rarity.UNKNOWN), UNKNOWN_WAIT),
    ],
)
def test_doubtful_words_and_critical_ones_wait_longer(word, wait):
    stabiliser = Stabiliser()
    assert next(age for age in range(50) if stabiliser.commit([word], frames=age + 1)[0]) == wait


@pytest.mark.parametrize(
    ("words", "certainty", "at_once"),
    [
        ("any@1 pain@3", 0.8, "any"),
        ("any@1 pain@3", 1, "any pain"),
        ("take@1 six@3 tablets@4", 1, "take"),
        ("please@1 don't@3 drive@4", 1, "please"),
        ("you@1 can@3 take@4", 1, "you"),
        ("take@1 for@3 of@4", 1, "take"),
        ("at@1 Orvast@3", 1, ""),
    ],
)
def test_only_a_plain_and_certain_word_is_shown_at_once(words, certainty, at_once):
    assert [each.text for each in Stabiliser().commit(path(words, certainty), 5)[0]] == at_once.split()


def test_the_word_after_a_negation_waits_for_the_next_which_tells_if_a_sentence_ended():
    passes = "should@1 not@3 take@8", "should@1 not@3 take@8 two@12"
    assert shown(*passes, frames=14) == ["should not", "take"]


def test_after_a_pause_a_word_that_could_open_a_sentence_waits_for_two_more():
    passes = "now@1 on@10 friday@12", "now@1 on@10 friday@12 start@17"
    assert shown(*passes, frames=18) == ["now", "on friday"]


@pytest.mark.parametrize(
    ("was_shown", "now", "rest"),
    [
        ("take@3", "take@6 it@8", "it"),
        ("take@3", "make@3 it@5", "it"),
        ("no@3", "no@3 no@6", "no"),
        ("two@1 two@5", "two@2 two@6 hundred@8", "hundred"),
        ("nine@7 one@10 one@12", "nine@9 one@12 one@15 if@17", "if"),
        ("no@2 love@4", "no@4 Lovacet@6 on@12", "lovacet on"),
        ("a@3", "Lisinopril@3", "a>lisinopril"),
        ("Prednisone@3", "Prednisolone@3", "prednisone>prednisolone"),
        ("take@1 two@4", "take@1 two@12 tablets@15", "tablets"),
        ("milligrams@3", "micrograms@3", "milligrams>micrograms"),
        ("safe@3", "unsafe@3", "safe>unsafe"),
        ("Hydralazine@3", "hydrate@3", "hydralazine>hydrate"),
        ("hyper@3", "hypertension@3 is@12", "hyper>hypertension is"),
        ("six@3", "sixty@3", "six>sixty"),
        ("can@3", "can't@3 drive@7", "can>can't drive"),
        ("take@1 a@3", "take@1 eight@3 tablets@7", "a>eight tablets"),
        ("for@3", "four@4 days@7", "for>four days"),
        ("no@3", "know@3", "no>know"),
        ("pill@3", "pills@3 daily@7", "daily"),
    ],
)
def test_captions_go_on_from_the_last_shown_word(was_shown, now, rest):
    stabiliser = Stabiliser()
    assert stabiliser.commit(path(was_shown), frames=100)[0] == path(was_shown)
    unshown = stabiliser.unshown(path(now))
    assert [
        f"{each.corrects}>{each.text}" if each.corrects else each.text for each in unshown
    ] == rest.split()


@pytest.mark.parametrize("seed", range(20))
def test_words_that_wobble_are_each_shown_once_and_in_order(seed):
    rng = np.random.default_rng(seed)
    words, starts = rng.choice(["no", "two", "take", "it"], 60).tolist(), np.cumsum(rng.integers(3, 9, 60))
    stabiliser, captions = Stabiliser(), []
    for frames in range(5, starts[-1] + 10, 5):
        moved = starts + rng.integers(0, 2, len(starts))
        hypotheses = [
            WordHypothesis(w, at, at, rng.random()) for w, at in zip(words, moved, strict=True) if at < frames
        ]
        captions += stabiliser.commit(hypotheses, frames)[0]
    assert [hypothesis.text for hypothesis in captions + stabiliser.unshown(hypotheses)] == words


def test_a_shown_drug_is_not_corrected_to_its_first_fragment():
    stabiliser, drug = Stabiliser(), [WordHypothesis("tylenol", 0, 6, 0.9, Rarity.TERM)]
    assert stabiliser.commit(drug, 20)[0] == drug
    assert stabiliser.unshown(path("tile@0 and@3 all@6")) == []
