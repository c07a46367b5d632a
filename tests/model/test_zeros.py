import pytest

from daemon.protocol.events import Stake
from tests.support import caption_of, shown_for, spelt

SPLIT_ZERO = [{"▁oh": 0.35, "▁o": 0.3, "▁z": 0.345, "": 0.005}, {"er": 0.35, "": 0.65}, ""]


def around(words, before, frames, after):
    pieces = words.matcher.pieces
    return shown_for(words, [*spelt(pieces, before), *frames, *spelt(pieces, after)])


@pytest.mark.parametrize(
    ("before", "after", "text"),
    [
        ("take point", "five milligrams", "0.05 mg"),
        ("use the point", "to five percent cream", "0.025%"),
        ("your sugar was one", "six", "106"),
    ],
)
def test_a_zero_is_kept_though_no_one_spelling_of_it_is_likely(models, before, after, text):
    assert text in caption_of(around(models.decoding, before, SPLIT_ZERO[::2], after))


@pytest.mark.parametrize(("chance", "texts"), [(0.15, ("0.5 mg", "0.05 mg")), (0.8, ("0.05 mg", "0.5 mg"))])
def test_a_zero_in_doubt_marks_the_dose_and_offers_the_other(models, chance, texts):
    events = around(models.decoding, "take point", [{"▁oh": chance, "": 1 - chance}, ""], "five milligrams")
    [dose] = (each for each in events if each.stake is Stake.NUMBER)
    assert (dose.text, dose.rivals[0], dose.doubtful) == (*texts, True)


@pytest.mark.parametrize(
    ("heard", "text"),
    [
        ("you owe twenty dollars", "owe"),
        ("your c o two is fine", "CO2"),
        ("take h c t z twenty five", "HCTZ 25"),
    ],
)
def test_other_words_beside_a_number_are_no_zeros(models, heard, text):
    assert text in caption_of(shown_for(models.decoding, heard))


@pytest.mark.parametrize("hesitation", [{"▁e": 0.6, "": 0.4}, {"▁oh": 0.3, "▁o": 0.3, "": 0.4}])
def test_a_hesitation_between_digits_never_makes_a_certain_hundred(models, hesitation):
    frames = [hesitation, {"r": 0.6, "": 0.4} if "▁e" in hesitation else "", ""]
    events = around(models.decoding, "inject three", frames, "four units")
    assert all(each.doubtful for each in events if "304" in getattr(each, "text", ""))
    assert "units" in caption_of(events)
