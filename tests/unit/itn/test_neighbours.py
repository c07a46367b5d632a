import pytest

from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.itn.writer import SpokenWord, Writer
from daemon.protocol.events import Stake
from tests.support.speaking import ScriptedSentences, events_of, read, table

SETTLED = table("""
    if it is above two forty (0.3 s) three units | If it is above 240, 3 units
    when you are under sixty, (0.12 s) six ounces of milk | When you are under 60, 6 ounces of milk
    above four hundred (2 s) eight units | Above 400, 8 units
    above four hundred (5 s) eight units | Above 400, 8 units
    two fifty to three hundred (0.4 s) six units | 250 to 300, 6 units
    starting april twenty (0.4 s) four milligrams | Starting April 20, 4 mg
    on week two (0.3 s) fifty milligrams | On week 2, 50 mg
    take four hundred (0.3 s) three times daily | Take 400, 3 times daily
    take valsartan eighty (0.3 s) two tablets | Take valsartan 80, 2 tablets
    ibuprofen six hundred three times a day | Ibuprofen 600, 3 times a day
    pravastatin forty one tablet nightly | Pravastatin 40, 1 tablet nightly
    you scored thirty (0.4 s) two points above average | You scored 30, 2 points above average
    b twelve five hundred micrograms | B12, 500 micrograms
    she was on thirty. (0.9 s) two milligrams will do | She was on 30, 2 mg will do
    fifty (0.3 s) forty (0.3 s) thirty (0.3 s) five milligrams | 50, 40, 30, 5 mg
    take two. (0.4 s) five milligram tablets | Take two 5 mg tablets
    take forty (0.4 s) first thing | Take 40 first thing
    take seven (0.6 s) and a half milligrams | Take 7.5 mg
    come at ten, (0.4 s) forty five a m | Come at 10:45 AM
    use sixty, (0.05 s) four units | Use 64 units
    use sixty (0.15 s) four units | Use 64 units
    your glucose was one ninety three before lunch | Your glucose was 193 before lunch
    do not go over thirty five milligrams | Do not go over 35 mg
    take point two, milligrams | Take 0.2 mg
    take forty. (2.5 s) milligrams daily | Take 40 milligrams daily
    take three, (0.4 s) capsules | Take 3 capsules
    on day one take four, (0.3 s) day two take three | On day 1 take 4, day 2 take 3
    at this point, (0.3 s) five milligrams will do | At this point, five milligrams will do
""")
IN_DOUBT = table("""
    take thirty (0.4 s) five milligrams | Take 30, 5 mg [?] | 35 mg
    take thirty, (0.12 s) five milligrams | Take 30, 5 mg [?] | 35 mg
    take thirty. (2.5 s) five milligrams | Take 30, 5 mg [?] | 35 mg
    take thirty (6 s) five milligrams | Take 30, 5 mg [?] | 35 mg
    take thirty. (6 s) five milligrams | Take 30. Five milligrams [?] | 35 mg
    take six (6 s) hundred milligrams | Take 6, hundred milligrams [?] | 600 mg
    take seven (6 s) point five milligrams | Take 7 point five milligrams [?] | 7.5 mg
    take one (0.3 s) twenty (0.3 s) five micrograms | Take one, 20, 5 micrograms [?] | 125 micrograms
    take one (0.3 s) forty milligram capsule | Take one 40 mg [?] capsule | 140 mg
    take point two (0.4 s) five milligrams | Take 0.2, 5 mg [?] | 0.25 mg
    do not go over sixty (0.4 s) five units | Do not go over 60, 5 units [?] | 65 units
    if your dose is over sixty (0.4 s) five units | If your dose is over 60, 5 units [?] | 65 units
    twice a day twenty (0.4 s) five milligrams | Twice a day 20, 5 mg [?] | 25 mg
    i think thirty. (0.9 s) five milligrams is right | I think 30, 5 mg [?] is right | 35 mg
    it was one thirty over seventy (0.4 s) six | It was 130/70, 6 [?] | 130/76
    ten to twenty (0.4 s) five units | 10 to 20, 5 units [?] | 10 to 25 units
    if it is above one sixty three units | If it is above 160, 3 units [?] | 163 units
    torsemide twenty two tablets | Torsemide 20, 2 [?] tablets | 22
    take thirty two times a day | Take 30, 2 [?] times a day | 32
    on day twenty four milligrams | On day 20, 4 mg [?] | 24 mg
    at one point (0.4 s) five milligrams helped | At one point, five milligrams [?] helped | 1.5 mg
""")


@pytest.mark.parametrize(("speech", "caption"), SETTLED)
def test_what_context_settles_is_not_marked(speech, caption):
    assert read(speech) == caption


@pytest.mark.parametrize(("speech", "caption", "whole"), IN_DOUBT)
def test_parts_that_may_be_one_number_are_marked_and_offer_it(speech, caption, whole):
    assert read(speech) == caption
    (doubtful,) = (word for word in events_of(speech) if word.doubtful)
    assert (doubtful.stake, doubtful.rivals[0]) == (Stake.NUMBER, whole)


@pytest.mark.parametrize("zero", ["oh", "o", "zero"])
@pytest.mark.parametrize("gap", ["", ",", ". (0.5 s)", " (1.2 s)"])
@pytest.mark.parametrize(
    "speech", ["take point{1} {0} three milligrams", "take point {0}{1} three milligrams"]
)
def test_a_zero_is_kept_through_any_break(speech, gap, zero):
    assert read(speech.format(zero, gap)) == "Take 0.03 mg"


def test_a_decimal_cut_after_its_zero_is_not_shown_as_nought():
    speech = "take point oh (6 s) three milligrams"
    assert read(speech) == "Take point oh three milligrams [?]"
    assert events_of(speech)[-1].rivals == ("0.03 mg",)


@pytest.mark.parametrize(
    ("rival", "chance", "is_doubtful"),
    [("oh two", 0.01, True), ("oh oh two", 0.02, True), ("three", 0.02, False)],
)
def test_a_tenfold_rival_makes_a_number_doubtful(rival, chance, is_doubtful):
    writer, words = Writer(ScriptedSentences("point two milligrams"), {}), []
    for text, rivals in (("point", ()), ("two", ((rival, chance),)), ("milligrams", ())):
        words += writer.add(SpokenWord(text, 0, 0, WordConfidence(rivals=rivals), Boundary()), [], 0)
    assert [(word.text, word.doubtful) for word in words] == [("0.2 mg", is_doubtful)]


@pytest.mark.parametrize(
    ("speech", "overruled"),
    [
        ("take two, milligrams", [None]),
        ("take two. point five grams", [None]),
        ("take two, (0.4 s) tablets", [None]),
        ("yes, take two, please", []),
    ],
)
def test_sentences_is_told_of_a_swallowed_mark(speech, overruled):
    sentences = ScriptedSentences(speech)
    events_of(speech, sentences=sentences)
    assert sentences.overruled == overruled
