import random

import pytest
from num2words import num2words

from tools.cli.analysis.normalising import plain_words

SAME = """
Take 25 mg. | take twenty-five milligrams | TAKE, um, 25MG | take twenty five m g | take 25 milli grams
0.5 mg | .5 mg | point five milligram | 0,5 mg | zero point five mg | 0.50 mg | oh point five mg
take 5 mg | take 5.0 mg | take five point zero milligrams
0.05 | point oh five | zero point zero five
0.25 | point twenty five | point two five
50 mcg | 50µg | fifty micrograms | 50 ug
1,500 | 1500 | fifteen hundred | one thousand five hundred | a thousand and five hundred
150/90 | one fifty over ninety | a hundred and fifty over 90
7.5 mL | seven and a half millilitres | 7½ ml | 7 1/2 ml
half a tablet | 1/2 tablet | ½ a tablet
two 200 mg tablets | two two hundred milligram tablets
two 50 mg tablets | two fifty milligram tablets | 2 50 mg tablets
4-6 hours | four to six hours | 4 to 6 hrs
2:30 PM | two thirty p.m.
in 2019 | in twenty nineteen | in two thousand and nineteen
call 911 | call nine one one
7/10 | seven out of ten
8.2% | eight point two per cent
10 mg/kg | ten milligrams per kilogram
20 5 mg | twenty 5 mg | twenty, five mg
2, 50 mg | two, fifty mg | two, 50 mg | 2, fifty mg
25, 50 mg | twenty-five, fifty mg
5 mm | five millimetres | 5mm
40 mg daily | [typed] 40 mg [corrected] [a word was deleted] daily
the 3rd | the third
her 40s | her forties
a CT scan | a C.T. scan | a c t scan
OK, don’t | Mm-hmm. Okay don't | uh-huh ok dont
take 50 mg | take 15 [correction: 50] mg | take 15 [?] [correction: 50] mg [?] [unclear] | take [50 mg]
take 40 mg daily | take 14 mg [correction: 40 mg] daily | take 14 mg [?] [correction: 40 mg] daily
0.125 mg | 0,125 mg
1 hr | one hour
3x daily | three times daily
do not take it | don't take it | dont take it | do n't take it
you can't | you cannot | you can not
it won't hurt | it will not hurt | it'll not hurt
it isn't safe | it's not safe | it is not safe
it's been sore and I'd rest | it has been sore and I would rest
I'm sure they're well, let's see | I am sure they are well let us see
diarrhoea, anaemia, oedema and a tumour | diarrhea anemia edema and a tumor
paediatric haemoglobin centre | pediatric hemoglobin center
hospitalised, immunisation, paralysed | hospitalized immunization paralyzed
oesophagus, faeces, apnoea, travelling, ferrous sulphate | esophagus feces apnea traveling ferrous sulfate
"""
DIFFERENT = """
0.5 mg | 5 mg | .05 mg | 50 mg | 15 mg | 1.5 mg | 5 mcg | 5 g | 5 mL | 0.5 mcg | <5 mg | >5 mg
25 mg | 20 5 mg | 2.5 mg | 2 5 mg | 2-5 mg | 20.5 mg | 205 mg
250 mg tablets | two 50 mg tablets | 200 50 mg tablets | 2.50 mg tablets
1,000 units | 1.000 units | 100 units | 10,000 units
1/2 tablet | 1 2 tablet | 12 tablet | 1 1/2 tablet | 1-2 tablet
go to the ER | go to the
can | can't | won't | will | want
the patient's | the patient is | the patients
it is | it has | its
four | for
≥5 mg | ≤5 mg | 5 mg
take 250 mg | take 2. 50 mg
take 25 mg | take 20, 5 mg
250 mg | two, fifty mg | two hundred, fifty mg
200 mg | two, hundred mg
2,500 mg | 20, 500 mg
if <five take 5 or >ten | if <five take 50 or >ten
"""


@pytest.mark.parametrize("row", SAME.strip().splitlines())
def test_formatting_costs_nothing(row):
    first, *others = map(plain_words, row.split(" | "))
    assert others == [first] * len(others)


@pytest.mark.parametrize("row", DIFFERENT.strip().splitlines())
def test_a_change_of_meaning_costs(row):
    forms = [" ".join(plain_words(text)) for text in row.split(" | ")]
    assert sorted(set(forms)) == sorted(forms)


def test_american_words_keep_their_spelling():
    words = "exercise advised otherwise surprise raising malaise promise your hour shoes aerobic".split()
    assert plain_words(" ".join(words)) == words


def test_no_two_doses_agree_and_each_agrees_with_its_words():
    rng = random.Random(0)
    doses = {*range(3000), *(rng.randrange(10**6) for _ in range(500))}
    doses |= {rng.randrange(1, 30_000) / 100 for _ in range(1000)}
    forms = {dose: plain_words(f"take {dose} mg") for dose in doses}
    assert len(set(map(tuple, forms.values()))) == len(doses)
    assert [dose for dose in doses if forms[dose] != plain_words(f"take {num2words(dose)} milligrams")] == []


def test_any_text_gives_words():
    rng = random.Random(1)
    parts = [
        *"0159.,/:-+%[]<> ½²٣",
        "point ",
        "hundred ",
        "th",
        "zero ",
        "[correction: ",
        "9" * 30,
        "mm",
        "oh ",
    ]
    for _ in range(3000):
        words = plain_words("".join(rng.choices(parts, k=12)))
        assert not any(letter.isdecimal() for word in words for letter in word)
