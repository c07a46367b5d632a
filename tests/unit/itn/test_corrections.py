import pytest

from tests.support.speaking import events_of, read, table

CORRECTED = table("""
    use sixty sorry sixteen units | Use 60, sorry, [correction: 16 units] | 60
    use sixty units no i mean sixteen | Use 60 units, no, I mean, [correction: 16] | 60 units
    take ten milligrams. (1 s) sorry. (1 s) thirty | Take 10 mg. Sorry, [correction: 30] | 10 mg
    take ten milligrams (5 s) sorry (5 s) thirty | Take 10 mg sorry, [correction: 30] | 10 mg
    take two pills no (0.3 s) three tablets | Take 2 pills, no, [correction: 3] tablets | 2
    take ten milligrams at night sorry take five | Take 10 mg at night, sorry, take [correction: 5] | 10 mg
    ten milligrams three times sorry five milligrams | 10 mg 3 times, sorry, [correction: 5 mg] | 10 mg
    take eighty milligrams i mean micrograms | Take 80 mg, I mean, [correction: 80 micrograms] | 80 mg
    take glipizide sorry glyburide | Take glipizide, sorry, [correction: glyburide] | glipizide
""")
NOT_CORRECTED = [
    "take two tablets, no more than five a day",
    "take ten milligrams, no two days are alike",
    "take two, wait twenty minutes",
    "you take ten milligrams. i mean, forty milligrams would be too much",
    "take five milligrams, i mean two tablets",
    "take ten milligrams, i'm sorry it tastes bad",
    "take aspirin, no naproxen",
    "take aspirin. sorry, naproxen is not safe",
    "is it thirty? no, forty",
    "it was twenty, no one knows why",
    "take fifteen units, sorry, fifteen units",
    "take ten milligrams. come back soon. sorry, twenty minutes late",
]


@pytest.mark.parametrize(("speech", "caption", "taken_back"), CORRECTED)
def test_the_text_that_stands_names_the_one_taken_back(speech, caption, taken_back):
    assert read(speech) == caption
    assert [word.replaces for word in events_of(speech) if word.replaces] == [taken_back]


@pytest.mark.parametrize("speech", NOT_CORRECTED)
def test_the_same_words_in_other_uses_take_nothing_back(speech):
    assert not any(word.replaces for word in events_of(speech))
