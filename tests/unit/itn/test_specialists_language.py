import pytest

from daemon.asr.itn.writer import Writer
from tests.support.speaking import ScriptedSentences, events_of, read, table
from tools.lab.measure.typed_speech import as_read, dictate

CAPTIONS = table("""
    it is spelled b ak er s and she is in | It is spelled B-A-K-E-R-S and she is in
    spelled m ar t in | Spelled M-A-R-T-I-N
    spelled k, (0.9 s) o. (0.9 s) s, (0.9 s) k (0.9 s) i | Spelled K-O-S-K-I
    spelt h a double l on the form | Spelt H-A-L-L on the form
    doctor o k a f o r will call | Doctor O-K-A-F-O-R will call
    it is spelled with a k | It is spelled with a K
    after a dizzy spell a b p check | After a dizzy spell a BP check
    a d p p four or a p c s k nine inhibitor | A DPP-4 or a PCSK9 inhibitor
    your phq two was low | Your PHQ-2 was low
    your ph q two, (0.3 s) three | Your PHQ-2, 3
    your c a one twenty five is fine | Your CA-125 is fine
    your m m s e twenty four out of thirty | Your MMSE 24 out of 30
    take cardizem c d two times | Take Cardizem CD 2 times
    use u two hundred insulin | Use U-200 insulin
    the disc at c six c seven | The disc at C6 C7
    vitamin d three fifty thousand units | Vitamin D3, 50,000 units
    your i, o. p is fine | Your IOP is fine
    the o c t i ordered | The OCT I ordered
    use the s r a day later | Use the SR a day later
    you have a v s d and an a v m | You have a VSD and an AVM
    we need a c b c b m p and a one c | We need a CBC BMP and A1C
    an m r i, (0.3 s) c t and e k g | An MRI, CT and EKG
    take it p o q i d | Take it PO QID
    am i a candidate | Am I a candidate
    ask doctor ng | Ask doctor Ng
    your blood type is a b negative | Your blood type is AB negative
    your blood type is o positive | Your blood type is O positive
    it is stage four a lung cancer | It is stage 4a lung cancer
    it was stage two a year ago | It was stage 2 a year ago
    your vision is twenty two hundred | Your vision is 20/200
    it runs in the one forties | It runs in the 140s
    the titer is one to three twenty | The titer is 1:320
    date of birth three fourteen nineteen fifty two | Date of birth 3/14/1952
    take two and a half ten milligram tablets | Take two and a half 10 mg tablets
    call four one five, (0.4 s) five five five. (0.9 s) oh one ninety eight | Call 415-555-0198
    our fax is one eight hundred five five five double oh one two | Our fax is 1-800-555-0012
    call nine (0.3 s) one (0.3 s) one | Call 911
    call if it is two fifty (0.3 s) three hundred | Call if it is two fifty, 300
    go to room three twelve | Go to room 312
    go to city health, dot. (0.4 s) org slash flu dash shots | Go to cityhealth.org/flu-shots
    it is on diabetes dot org today | It is on diabetes.org today
    it is on diabetes (0.9 s) dot org | It is on diabetes .org
    the website is n h s dot u k | The website is nhs.uk
    email me at j lee twenty three at mercy dot org | Email me at jlee23@mercy.org
    go to bed early tonight | Go to bed early tonight
    there is a red dot on it | There is a red dot on it
""")
TERMS = {
    "dexcom": "Dexcom",
    "dexcom g seven": "Dexcom G7",
    "dexcom g seven plus": "Dexcom G7+",
    "jose": "José",
    "p d l one": "PD-L1",
    "vitamin d three": "Vitamin D-3",
}


@pytest.mark.parametrize(("speech", "caption"), CAPTIONS)
def test_letters_codes_and_addresses(speech, caption):
    assert read(speech) == caption


@pytest.mark.parametrize(
    ("speech", "caption"),
    table("""
        the dexcom, g seven is new | The Dexcom G7 is new
        the dexcom g seven plus | The Dexcom G7+
        the dexcom goes here | The Dexcom goes here
        ask jose about p d l one | Ask José about PD-L1
        take vitamin d three daily | Take Vitamin D-3 daily
        take vitamin d three thousand units | Take vitamin D three thousand units
        take vitamin d three times a week | Take vitamin D 3 times a week
    """),
)
def test_the_longest_term_is_written_as_given_unless_it_would_take_a_number(speech, caption):
    assert read(speech, TERMS) == caption


def test_terms_can_be_reloaded():
    writer = Writer(ScriptedSentences("a dexcom g seven"), {})
    writer.casing = TERMS
    assert as_read(dictate(writer, "a dexcom g seven")) == "A Dexcom G7"


def test_ordinary_words_do_not_wait():
    speech = "i think a walk and a rest will help so i would say no to a new one for now"
    assert [word.text for word in events_of(speech) if word.shown > word.end] == ["one"]
