"""With the shipped models, on frames that spell what is given."""

from dataclasses import replace

import numpy as np
import pytest

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.term_rescorer import likeliest_spellings
from daemon.asr.loader import DecoderModels
from models.language.classes import Term, WordClass
from tests.support import frames_of


def spelt(pieces, heard, certainty=0.5):
    """Words in brackets are doubtful: each of their pieces is little likelier than a blank."""
    frames = []
    for word in heard.split():
        rest, probability = "▁" + word.strip("[]"), 1 if word.isalpha() else certainty
        while rest:
            piece = max((piece for piece in pieces if rest.startswith(piece)), key=len)
            frames += [{piece: probability, "": (1 - probability) / 100 + 1e-9}, ""]
            rest = rest.removeprefix(piece)
    return frames_of(pieces, *frames)


def captioned(words, heard, certainty=0.5, earlier=()):
    decoder = words.decoder()
    for each in (*earlier, heard):
        decoder.decode_step(spelt(words.matcher.pieces, each, certainty), settles=0)
    return " ".join(hypothesis.text for hypothesis in decoder.hypotheses(final=True))


@pytest.mark.parametrize(
    ("heard", "shown"),
    [
        ("ten milligrams of [metaprool] daily", "ten milligrams of metoprolol daily"),
        ("keep taking the [am] [lo] [dipeen] for now", "keep taking the amlodipine for now"),
        ("we will start [sertraleen] today", "we will start sertraline today"),
        ("you have [diverticulitus] again", "you have diverticulitis again"),
        ("take no [rosoovastatin] [ten] days before", "take no rosuvastatin ten days before"),
    ],
)
def test_a_term_is_found_from_its_spelling_by_ear(models, heard, shown):
    assert captioned(models.decoding, heard) == shown


@pytest.mark.parametrize(
    "heard",
    [
        "we will start [clonazapine] today",  # clonazepam, or clozapine
        "we will start [avacopan] today",  # real, but in no list
        "it was [mm] [hmm] today",
        "we will start [prednisolone] today",
        "take [a] [leave] of absence",
    ],
)
def test_what_the_sound_does_not_settle_stays_as_it_was_heard(models, heard):
    assert captioned(models.decoding, heard) == heard.replace("[", "").replace("]", "")


@pytest.mark.parametrize(("rival_fit", "is_settled"), [(5, True), (13, False), (16, False)])
def test_the_commoner_drug_never_wins_on_commonness(models, rival_fit, is_settled):
    path = [WordHypothesis("take", 0, 0, 1), WordHypothesis("prednislone", 2, 9, 0.5)]
    match = models.decoding.matcher.match(path, range(1, 2), {"prednisone": 15, "prednicarbate": rival_fit})
    assert (match.term, match.is_settled) == ("prednisone", is_settled)


def test_an_earlier_pass_that_spelt_a_drug_better_still_counts(models):
    better, worse = (
        f"we will start [{name}] today and see you again" for name in ("sertraleen", "surchoween")
    )
    assert "sertraline" not in captioned(models.decoding, worse)
    assert "sertraline" in captioned(models.decoding, worse, earlier=[better])


def test_a_number_is_not_lost_inside_an_unknown_word(models):
    pieces, decoder = models.network.pieces, models.decoding.decoder()
    decoder.decode_step(
        frames_of(pieces, "▁take", "z", "▁k", "z", "▁", "z", {"▁t": 0.55, "t": 0.45}, "en"), settles=0
    )
    assert decoder.hypotheses(final=True)[-1].text == "ten"


def test_a_clinics_word_is_found_by_its_spelling_or_its_sound(models, knowledge):
    own = {
        "belumosudil": Term("belumosudil", WordClass.MEDICINE, is_local=True),
        "xywvq": Term("Xywvq", WordClass.MEDICINE, ("sky wave",), is_local=True),
    }
    taught = DecoderModels.of(replace(knowledge, terms={**knowledge.terms, **own}), models.network.pieces)
    heard = "start [bellu] [mosudill] and take your sky wave at night"
    assert captioned(taught, heard) == "start belumosudil and take your xywvq at night"
    assert "belumosudil" not in captioned(models.decoding, heard)


def test_spellings_sum_over_the_ways_to_write_them():
    pieces = ["▁a", "b", "▁ab"]
    spellings = likeliest_spellings(frames_of(pieces, {"▁a": 0.6, "▁ab": 0.4}, {"b": 0.3, "": 0.7}), pieces)
    assert list(spellings) == ["ab", "a", "abb"]
    np.testing.assert_allclose(list(spellings.values()), [0.18 + 0.28, 0.42, 0.12], atol=1e-6)
