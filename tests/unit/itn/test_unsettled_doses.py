"""Doses that have two readings carry a mark, and their near neighbours do not."""

import pytest

from daemon.protocol.events import Stake
from tests.support.speaking import events_of, read, table

MARKED = table("""
    use three (0.3 s) oh (0.3 s) four units | Use 3, oh, 4 units [?] | 304 units
    at eight (0.5 s) point five milligrams | At 8, 0.5 mg [?] | 8.5 mg
    take six, (0.6 s) hundred milligrams | Take 600 mg [?] | 6, 100 mg
    take two hundred. (0.6 s) and fifty milligrams | Take 250 mg [?] | 200 and 50 mg
    take seven, (0.6 s) point five milligrams | Take 7.5 mg [?] | 7, 0.5 mg
    take one (0.6 s) and a half tablet at night | Take 1.5 [?] tablet at night | one and a half
    use sixty units, (0.4 s) sixteen units | Use 60 units, 16 units [?] | 60 units
    use sixty units, (0.4 s) sixteen | Use 60 units, 16 [?] | 60 units
    the dose is forty (0.4 s) fourteen units | The dose is 40, 14 units [?] | 40 units
    take atenolol fifty (0.4 s) twenty five milligrams | Take atenolol 50, 25 mg [?] | 50 mg
    take two tablets, (0.4 s) three tablets | Take 2 tablets, 3 [?] tablets | 2 tablets
    take eighty milligrams, (0.4 s) micrograms | Take 80 mg, micrograms [?] | 80 micrograms
    take two hundred and. (4 s) ten milligrams | Take 200 and ten milligrams [?] | 210 mg
    take two and. (4 s) a half tablets | Take 2 and a half [?] tablets | 2.5
    take two. (4 s) and a half tablets | Take 2. And a half [?] tablets | 2.5
    take prednisone thirty five days | Take prednisone 30, 5 [?] days | 35
""")
CAPTIONS = table("""
    call five five five (0.3 s) oh one (0.3 s) oh two | Call 555-0102
    on week three (0.5 s) hundred milligrams | On week 3, 100 mg
    your potassium is four (0.4 s) point two | Your potassium is 4.2
    take metformin five (0.4 s) hundred milligrams | Take metformin 500 mg
    take one hundred and (0.8 s) ten milligrams | Take 110 mg
    use humulin r u five hundred thirty five units | Use Humulin R U-500, 35 units
    toujeo u three hundred sixty units | Toujeo U-300, 60 units
    use five units, (0.4 s) no ten unit doses | Use 5 units, no 10 unit [?] doses
    use six units sorry one second | Use 6 units sorry one second
    take three pills sorry one of our nurses called | Take 3 pills sorry one of our nurses called
    take three pills sorry two people called | Take 3 pills sorry 2 [?] people called
    take three, (0.5 s) i mean, (0.3 s) six hours apart | Take 3, I mean, 6 hours apart
    take two sorry three times a day | Take 2 sorry 3 [?] times a day
    every four i mean six hours | Every 4, I mean, [correction: 6] hours
    take sixty milligrams, forty milligrams, then ten milligrams | Take 60 mg, 40 mg, then 10 mg
    take sixty (0.3 s) forty (0.3 s) ten milligrams | Take 60, 40, 10 mg
    take sixty. (4 s) sixteen units | Take 60. Sixteen units [?]
    take two hundred. (4 s) and. (4 s) ten milligrams | Take 200. And 10 mg [?]
    take two units, (0.4 s) three hundred, (0.4 s) take six | Take 2 units, 300, take 6
    take ten milligrams, (0.3 s) two tablets | Take 10 mg, 2 tablets
    lantus one hundred (0.4 s) eight units, (0.4 s) two times a day | Lantus 100, 8 units [?], 2 times a day
    amoxicillin four hundred milligrams, (0.3 s) five milliliters | Amoxicillin 400 mg, 5 mL
    take the digoxin every morning five milligrams | Take the digoxin every morning 5 mg [?]
    digoxin at night, forty milligrams furosemide at noon | Digoxin at night, 40 mg furosemide at noon
    your t score is negative, (0.9 s) two point five | Your T-score is -2.5
    the test was negative two weeks ago | The test was negative 2 weeks ago
""")


@pytest.mark.parametrize(("speech", "caption", "rival"), MARKED)
def test_the_other_reading_is_offered(speech, caption, rival):
    assert read(speech) == caption
    (doubtful,) = (word for word in events_of(speech) if word.doubtful)
    assert (doubtful.stake, doubtful.rivals[0]) == (Stake.NUMBER, rival)


@pytest.mark.parametrize(("speech", "caption"), CAPTIONS)
def test_only_what_is_unsettled_is_marked(speech, caption):
    assert read(speech) == caption
