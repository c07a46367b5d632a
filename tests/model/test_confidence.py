"""From made-up frames to word events, with the shipped models."""

import pytest

from daemon.protocol.events import MARKS, Stake
from tests.support import shown_for


def test_clear_speech_is_rated_and_its_stakes_are_named_without_doubt(models):
    words = shown_for(models.decoding, "do not take twenty five milligrams of metoprolol")
    assert all(0 < word.confidence < 1 and not word.doubtful for word in words)
    assert {word.text.lower(): word.stake for word in words if word.text not in MARKS} == {
        "do": None,
        "not": Stake.NEGATION,
        "take": None,
        "25 mg": Stake.NUMBER,
        "of": None,
        "metoprolol": Stake.DRUG,
    }


@pytest.mark.parametrize(
    ("heard", "stake", "texts"),
    [
        ("take two|three milligrams daily", Stake.NUMBER, {"2 mg", "3 mg"}),
        ("take twenty five|four milligrams daily", Stake.NUMBER, {"25 mg", "24 mg"}),
        ("it is not|now safe", Stake.NEGATION, {"not", "now"}),
        ("we will start [clonazapine] today", Stake.DRUG, {"clonazapine", "clonazepam", "clozapine"}),
    ],
)
def test_a_doubtful_word_with_a_stake_is_flagged_and_its_rivals_are_written_out(models, heard, stake, texts):
    (word,) = (word for word in shown_for(models.decoding, heard) if word.doubtful)
    assert word.stake is stake
    assert texts <= {word.text, *word.rivals}
    assert word.confidence < 0.9


def test_a_not_that_may_have_been_missed_flags_its_neighbour(models):
    words = shown_for(models.decoding, "you should |not take it")
    (word,) = (word for word in words if word.doubtful)
    assert "not" not in [each.text for each in words]
    assert word.stake is Stake.NEGATION
    assert "not" in word.rivals[0].split()


def test_an_ordinary_word_in_doubt_has_less_confidence_but_alerts_nobody(models):
    clear, unsure = (shown_for(models.decoding, f"is it {word} your arm") for word in ("in", "in|on"))
    assert unsure[2].confidence < clear[2].confidence - 0.05
    assert not any(word.doubtful for word in unsure)


def test_a_clear_dose_still_offers_the_number_that_sounds_like_it(models):
    dose = shown_for(models.decoding, "take fifteen milligrams daily")[1]
    assert {"50 mg", "15 micrograms"} <= set(dose.rivals)


@pytest.mark.parametrize(
    ("heard", "is_doubtful"),
    [
        ("fourteen milligrams", True),
        ("fourteen units", False),
        ("forty milligrams", False),
        ("fifteen minutes", False),
    ],
)
def test_a_teen_before_the_m_of_a_dose_is_never_certain(models, heard, is_doubtful):
    assert shown_for(models.decoding, f"take {heard} daily")[1].doubtful == is_doubtful


@pytest.mark.parametrize(
    ("heard", "is_doubtful"),
    [
        ("meloxicam fifteen milligrams", False),
        ("fifteen milligrams of meloxicam", False),
        ("pantoprazole fourteen milligrams", True),
        ("meloxicam fifty milligrams", True),
    ],
)
def test_a_drug_s_strengths_settle_a_teen(models, heard, is_doubtful):
    assert any(word.doubtful for word in shown_for(models.decoding, f"take {heard} daily")) == is_doubtful


def test_the_language_model_alone_casts_no_doubt_on_a_clear_dose(models):
    words = shown_for(models.decoding, "the dog point three milligrams")
    assert [(word.text, word.doubtful) for word in words if word.stake is Stake.NUMBER] == [("0.3 mg", False)]
