import pytest

from daemon.protocol.events import Stake
from tests.support.speaking import events_of, read, table

CAPTIONS = table("""
    take janumet fifty, (0.3 s) one thousand two times a day | Take Janumet 50/1,000, 2 times a day
    take sinemet ten. (0.5 s) one hundred milligrams | Take Sinemet 10/100 mg
    take sinemet twenty five hundred | Take Sinemet 25/100
    the entresto goes up to twenty four over twenty six | The Entresto goes up to 24/26
    take micardis h c t eighty twelve point five | Take Micardis HCT 80/12.5
    take exforge hct five one sixty twenty five | Take Exforge HCT 5/160/25
    take hyzaar one hundred (0.3 s) twenty five | Take Hyzaar 100/25
    take losartan h c t z one hundred twenty five | Take losartan HCTZ 100/25 [?]
    take lotrel five thirty five milligrams | Take Lotrel 5/35 mg [?]
    take janumet sixty five hundred | Take Janumet 6,500 [?]
    use advair two fifty twice a day | Use Advair 250 twice a day
    use twenty units of the seventy five twenty five | Use 20 units of the 75/25
    inject humulin seventy thirty (0.3 s) eighteen units | Inject Humulin 70/30, 18 units
    take aspirin eighty one daily | Take aspirin 81 daily
    take aspirin eighty (0.4 s) one tablet | Take aspirin 80, 1 [?] tablet
    use lantus twenty four at night | Use Lantus 24 at night
    prednisone twenty five days | Prednisone 20, 5 [?] days
    take bupropion x l four fifty | Take bupropion XL 450
    take the synthroid at seven thirty | Take the Synthroid at 7:30
    take levothyroxine fifty milligrams | Take levothyroxine 50 mg [?]
    take levothyroxine fifty micrograms | Take levothyroxine 50 micrograms
    the warfarin dose is now five hundred milligrams | The warfarin dose is now 500 mg [?]
    take ozempic twenty five weekly | Take Ozempic 25 [?] weekly
    take warfarin ninety days | Take warfarin 90 days
    take forty milligrams of digoxin | Take 40 mg of digoxin [?]
    stop the digoxin, forty milligrams of furosemide will do | Stop the digoxin, 40 mg of furosemide will do
    stop the digoxin and take forty milligrams | Stop the digoxin and take 40 mg
    stop the digoxin. forty milligrams is enough | Stop the digoxin. 40 mg is enough
    metformin five hundred milligrams digoxin as before | Metformin 500 mg digoxin as before
""")


@pytest.mark.parametrize(("speech", "caption"), CAPTIONS)
def test_strengths_are_written_and_implausible_doses_marked(speech, caption):
    assert read(speech) == caption


@pytest.mark.parametrize(
    ("speech", "rival"),
    [("hyzaar one hundred twenty five milligrams", "125 mg"), ("janumet fifty (6 s) five hundred", "50/500")],
)
def test_the_other_reading_of_a_strength_is_offered(speech, rival):
    last = events_of(speech)[-1]
    assert (last.doubtful, last.stake, last.rivals) == (True, Stake.NUMBER, (rival,))
