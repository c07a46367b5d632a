import random
import re
from decimal import Decimal

import pytest
from num2words import num2words

from daemon.asr.itn import written_form
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import is_number_word
from tests.support.speaking import read
from tools.lab.measure.yardstick import SHARED

EXAMPLES = SHARED / "yardstick/written_forms.tsv"


def next_written(shown, words, *, is_last):
    return written_form.next_written(Speech(shown, words, is_last))


def pieces(spoken, shown=()):
    """With the whole sentence in hand."""
    words, done = spoken.split(), []
    while words:
        written = next_written([*shown, *(piece.text for piece in done)][-12:], words, is_last=True)
        assert 1 <= written.length <= len(words)
        done.append(written)
        words = words[written.length :]
    return done


def pieces_live(spoken):
    """As the words arrive."""
    waiting, done = [], []
    for word in [*spoken.split(), None]:
        waiting += [word] if word else []
        while waiting and (
            written := next_written([piece.text for piece in done][-12:], waiting, is_last=word is None)
        ):
            done.append(written)
            del waiting[: written.length]
    return done


def write(spoken, shown=()):
    return " ".join(piece.text for piece in pieces(spoken, shown))


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def table(text):
    return [tuple(line.split(" | ")) for line in lines(text)]


CHANGED = table("""
    seventy five milligrams | 75 mg
    a hundred and five milli grams | 105 mg
    fifteen hundred mg | 1,500 mg
    twenty five hundred milligrams a day | 2,500 mg a day
    a thousand i u | 1,000 international units
    one million two hundred thousand units | 1,200,000 units
    fifty mcg | 50 micrograms
    ten millilitres | 10 mL
    eighty kilograms | 80 kilograms
    zero point two five milligrams | 0.25 mg
    oh point five ml | 0.5 mL
    point oh five per cent | 0.05%
    point seventy five milligrams | 0.75 mg
    five point zero milligrams | 5 mg
    two point five oh milligrams | 2.5 mg
    two and a half weeks | 2.5 weeks
    two five hundred milligram capsules | two 500 mg capsules
    one two point five milligram tablet | one 2.5 mg tablet
    she is on one fifty milligrams at night | she is on 150 mg at night
    ten milligrams three times a day | 10 mg 3 times a day
    five hundred to a thousand milligrams | 500 to 1,000 mg
    between one and two litres | between 1 and 2 litres
    one out of ten | 1 out of 10
    one tablet for one day | 1 tablet for 1 day
    one thirty five over eighty five | 135/85
    a hundred and eighty over one ten | 180/110
    a hundred over thirty minutes | 100 over 30 minutes
    ninety nine point one degrees | 99.1 degrees
    it reached one oh two | it reached 102
    your sugar was two forty | your sugar was 240
    see you at two oh five | see you at 2:05
    the appointment is at one fifty | the appointment is at 1:50
    take it at eight thirty | take it at 8:30
    nine fifteen p m | 9:15 PM
    eight a m or two o clock | 8 AM or 2 o'clock
    on may first | on May 1st
    august twenty second twenty twenty four | August 22nd 2024
    the thirty first of march | the 31st of March
    since may of two thousand and five | since May of 2005
    born nineteen sixty two | born 1962
    a sixty one year old | a 61 year old
    dial nine nine nine | dial 999
    five five five oh one one two | 555-0112
    two oh two five five five oh one oh oh | 202-555-0100
    i think i'll ask doctor lee | I think I'll ask doctor lee
    a c t and two m r i s | a CT and 2 MRIs
    a s t i | a STI
    so i v fluids in the e r | so IV fluids in the ER
    your copd and ecgs | your COPD and ECGs
    an x ray for covid nineteen | an X-ray for COVID-19
    type one or type two diabetes | type 1 or type 2 diabetes
    hepatitis a and hepatitis b | hepatitis A and hepatitis B
    vitamin d three is low | vitamin D3 is low
    vitamin d three times a week | vitamin D 3 times a week
    vitamin d two thousand units | vitamin D 2,000 units
    start to day or to morrow or to night | start today or tomorrow or tonight
    up to day three | up to day 3
    which one am i seeing | which one am I seeing
    take twenty five twice a day | take 25 twice a day
    your pulse was seventy two at rest | your pulse was 72 at rest
    go from twenty five to ten milligrams | go from 25 to 10 mg
    up to seven fifty milligrams | up to 750 mg
    take five hundred milligram tablets | take 500 mg tablets
    a hundred over thirty to sixty minutes | 100 over 30 to 60 minutes
    pressure one twenty over eighty two weeks ago | pressure 120 over eighty two weeks ago
    take two a m and one p m | take two AM and one PM
    take it at eight a m and eight p m | take it at 8 AM and 8 PM
    vitamin d three tablets daily | vitamin D three tablets daily
    vitamin d three thousand units | vitamin D three thousand units
    plan b twelve hours later | plan B twelve hours later
    covid nineteen days ago | COVID nineteen days ago
    on march twenty two thousand five | on March twenty two thousand five
    in april first thing | in April first thing
    go back to day twenty | go back to day 20
    two dot five milligrams | 2 dot five milligrams
""")
UNCHANGED = lines("""
    one fifty milligram tablet
    take two fifty milligrams
    two twenty five milligram tablets
    twenty five hundred milligram tablets
    take two point five milligram tablets
    two to three hundred milligrams
    between two and three thousand units
    two to hundred milligrams
    twenty to milligrams
    hundred and twenty milligrams
    one five milligrams
    five oh milligrams
    five hundred one thousand milligrams
    take one thirty minutes before food
    one ninety day supply
    two three four times
    count one two three four five six seven
    at this point five of them
    at one point two of them
    take that point five milligram tablet
    two and a half thousand
    one and three quarters
    two thirds of it
    half a million
    half a tablet once or twice
    your twenty first birthday
    around twenty thirty a day
    tomorrow start at two fifty
    check your sugar around seven thirty
    you are five eleven
    one of the two of you
    one day that one will heal
    the rash may first itch
    march on the spot
    a vitamin a day
    day to day
    it leads to night sweats
    the pet is on the bed er no
    take one point five milligram tablet
    take two hundred milligram tablets
    you need two twenty five milligrams
    that makes two forty milligrams
    twelve point five one daily
    ibuprofen four hundred three to four times a day
    lasix forty one or two tablets
    twenty five or six milligrams
    at eight twenty five units
    between two hundred and fifty milligrams
    take two and a half an hour later
    at your last appointment you were at two twenty
    see if it is around one thirty
    call nine one one one more time
    oh five milligrams
    move the dose to night
""")


@pytest.mark.parametrize(("spoken", "written"), CHANGED)
def test_written_forms(spoken, written):
    assert write(spoken) == written


@pytest.mark.parametrize("spoken", UNCHANGED)
def test_ambiguous_numbers_and_ordinary_words_stay_as_said(spoken):
    assert write(spoken) == spoken


@pytest.mark.skipif(not EXAMPLES.is_file(), reason="needs ../shared")
def test_the_yardsticks_examples():
    for row in EXAMPLES.read_text().splitlines()[1:]:
        spoken, written = row.split("\t")
        assert write(spoken).lower() == written.lower().rstrip(".?")


@pytest.mark.parametrize("shown", ["20 .", "Twenty", "2 point", "100 and", "2 to", "2 or maybe"])
def test_a_number_that_could_join_the_one_on_screen_stays_in_words(shown):
    assert write("five hundred milligrams", shown.split()) == "five hundred milligrams"


@pytest.mark.parametrize(
    ("shown", "spoken", "text"),
    [
        ("", "the", "the"),
        ("", "i'm", "I'm"),
        ("", "mri", "MRI"),
        ("", "first", "first"),
        ("", "a tablet", "a"),
        ("", "twenty five milligrams", "25 mg"),
        ("", "five days", "5"),
        ("Can", "i", "I"),
        ("you", "may", "may"),
        ("need", "to", "to"),
        ("this", "point", "point"),
    ],
)
def test_nothing_waits_without_need(shown, spoken, text):
    assert next_written(shown.split(), spoken.split(), is_last=False).text == text


@pytest.mark.parametrize(
    "spoken", ["twenty", "twenty five", "a", "two point", "a hundred and", "two to", "one sixty over", "m r"]
)
def test_what_may_go_on_waits(spoken):
    assert next_written([], spoken.split(), is_last=False) is None


def test_number_words():
    assert all(map(is_number_word, "zero nineteen million point half".split()))
    assert not any(map(is_number_word, "a and oh twice tablet".split()))


def say(value):
    return re.sub(r"[-,\s]+", " ", num2words(value))


def test_a_quantity_comes_whole_and_reads_back_as_its_value():
    rng = random.Random(1)
    for _ in range(2000):
        whole = rng.randrange(10 ** rng.randint(1, 8))
        places = "".join(rng.choices("0123456789", k=rng.choice([0, 0, 1, 2, 3])))
        spoken = say(whole).replace(" and ", rng.choice([" ", " and "]))
        if places:
            spoken += " point " + " ".join(say(int(digit)) for digit in places)
        if places and not whole + int(places):
            continue
        (piece,) = pieces_live(f"{spoken} units")
        assert Decimal(piece.text.removesuffix(" units").replace(",", "")) == Decimal(f"{whole}.{places}")


NUMBER_WORDS = "zero one one two five five nine ten twelve nineteen twenty twenty fifty ninety".split()
OTHER_WORDS = (
    "hundred hundred thousand million point point oh o a a and and half to to or over between milligram "
    "milligrams mcg percent per cent units tablets times minutes take at in the of this may march third "
    "first day sugar appointment call p m i v b d c clock"
).split()
UNSAFE = re.compile(r"\d \d|(?<![\w.])\.\d|\d\.\d*0\b")


def soups(seed, others=OTHER_WORDS, count=3000):
    rng = random.Random(seed)
    for _ in range(count):
        kinds = rng.choices([NUMBER_WORDS, others], k=rng.randint(1, 9))
        yield " ".join(map(rng.choice, kinds))


def test_a_word_at_a_time_gives_the_same_as_all_at_once():
    for spoken in [*soups(2), *UNCHANGED, *(spoken for spoken, _ in CHANGED)]:
        assert pieces_live(spoken) == pieces(spoken), spoken


def test_a_result_holds_whatever_follows():
    for spoken, more in zip(soups(3), soups(4), strict=True):
        if written := next_written([], spoken.split(), is_last=False):
            assert next_written([], f"{spoken} {more}".split(), is_last=True) == written


def test_no_numeral_is_unsafe():
    for spoken in soups(5):
        assert not UNSAFE.search(read(spoken)), spoken


def test_no_numeral_is_part_of_a_number():
    for spoken in soups(6, others="hundred thousand point a and half to milligrams days".split()):
        words, end = spoken.split(), 0
        for piece in pieces(spoken):
            end += piece.length
            if piece.text[-1].isdigit() and end < len(words):
                assert words[end] not in {*NUMBER_WORDS, "hundred", "thousand", "point", "half"}, spoken


def ways_to_say(numeral):
    """By num2words, which shares nothing with the rules. Without "and", and with "one" for "a"."""
    whole, _, places = numeral.replace(",", "").partition(".")
    hundreds, rest = divmod(int(whole), 100)
    wholes = {say(int(whole)), *(["", "oh"] if whole == "0" else [])}
    if hundreds:
        wholes.add(f"{say(hundreds)} hundred {say(rest) if rest else ''}")
        wholes.add(f"{say(hundreds)} {'oh' if rest < 10 else ''} {say(rest)}")
    ends = {""}
    if places:
        ends = {"point " + " ".join(say(int(digit)) for digit in places), f"point {say(int(places))}"}
    return {plain(f"{start} {end}") for start in wholes for end in ends}


def plain(spoken):
    spoken = re.sub(r"\ba (?=hundred|thousand)", "one ", spoken).replace("oh", "zero")
    spoken = " ".join(word for word in spoken.split() if word != "and")
    return re.sub(r" ?point( zero)+$|(point.*?)( zero)+$", r"\2", spoken)


def test_numerals_from_any_words_read_back_as_those_words():
    checked = 0
    for spoken in soups(7, others="hundred thousand point oh a and to days take".split(), count=6000):
        words = spoken.split()
        for piece in pieces(spoken):
            said, words = " ".join(words[: piece.length]), words[piece.length :]
            for numeral, part in zip(piece.text.split(" to "), said.split(" to "), strict=True):
                if re.fullmatch(r"[\d,.]+", numeral) and numeral != "911" and len(part.split()) < 7:
                    assert plain(part) in ways_to_say(numeral), spoken
                    checked += 1
    assert checked > 2000


def test_words_that_are_kept_come_as_one_text():
    assert pieces("two to three hundred mcg") == [Written("two to three hundred micrograms", 5)]
