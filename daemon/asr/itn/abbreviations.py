"""Model-labelled lists of names made of letters.

An initialism needs no list to be written in capitals. These settle the hard cases: letters that the
recogniser has joined, an "a" or "i" at either end, mixed case, and where one ends and the next begins.
"""

from collections.abc import Iterator

from daemon.text.numbers import BELOW_HUNDRED
from daemon.text.units import DURATIONS
from daemon.text.word_lists import word_set

COUNTABLE = word_set(
    "ABG ARB CBC CT CXR DVT ECG EEG EKG EMG GP INR IUD IV LFT MRI NSAID PFT PPI SNRI SSRI STD STI TIA UTI"
)
INITIALISMS = COUNTABLE | word_set(
    "ACL ADHD AFP ALS AST BCG BMI BMP BNP BP BPH BPM BPPV CABG CBD CBT CHF CKD CLL CMP CMV CNS COPD COVID "
    "CPAP CPK CPR CRP CSF CTA CVA DEXA DKA DMARD DNA DNR DTaP EBV ECT EGD eGFR EMS ENT ERCP ESR FSH GERD GFR "
    "GI GTN HCG HCTZ HCV HDL HIV HPV HRT HSV IBD IBS ICD ICU IVF JVD JVP LCL LDH LDL MCL MCV MDMA MMR MRA "
    "MRSA NHS NICU NPO OCD OTC PCL PCOS PCP PCR PMS PPD PRN PSA PTH PTSD PTT RBC RNA RSV SLE SPF STEMI SVT "
    "TB Tdap THC TMJ TSH TV UK URI UV WBC"
)
SCHEDULES = word_set("BID PO QAM QHS QID QPM TID")
# Joined up, these are ordinary words, names or hesitations.
ONLY_WHEN_SPELT = word_set("ALT ANA BID BUN CAD ED ER GU ID IM MI MS OB OT PE PET PT QID RA TID")
WITH_LETTER_A = word_set("ABI ACE ACR ACTH ADD AKI APOE AV OSA")  # their "a" is not the article
NAMES = {
    "a one c": "A1C",
    "h b a one c": "HbA1c",
    "hba one c": "HbA1c",
    "a and e": "A&E",
    **{f"a b {sign}": f"AB {sign}" for sign in ("positive", "negative")},
    "a fib": "AFib",
    "afib": "AFib",
    "b twelve": "B12",
    "cat scan": "CAT scan",
    "c diff": "C. diff",
    "c pap": "CPAP",
    "c section": "C-section",
    "covid nineteen": "COVID-19",
    "e coli": "E. coli",
    "five f u": "5-FU",
    "h l a b twenty seven": "HLA-B27",
    "t dap": "Tdap",
    "h pylori": "H. pylori",
    "o b g y n": "OB-GYN",
    "p h": "pH",
    "ph": "pH",
    "pet scan": "PET scan",
    **dict.fromkeys(("q t c", "qtc"), "QTc"),
    **{f"{nt} pro {bnp}": "NT-proBNP" for nt in ("n t", "nt") for bnp in ("b n p", "bnp")},
    **{f"{letter} score": f"{letter.upper()}-score" for letter in "tz"},
    **{f"i g {letter}": f"Ig{letter.upper()}" for letter in "aegm"},
    **{f"x{gap}{rest}": f"X-{rest}" for gap in ("", " ") for rest in ("ray", "rays", "rayed", "ray's")},
}
# In these names the number may belong to what follows instead: "vitamin d three times a week".
NUMBERED = {
    f"{spoken} {number}": f"{name}{BELOW_HUNDRED[number]}"
    for name, numbers in {
        "APOE": "two three four",
        "B": "one two six",
        "BRCA": "one two",
        "CD": "four eight",
        "CO": "two",
        "CoQ": "ten",
        "D": "two three",
        "FEV": "one",
        "GAD-": "two seven",
        "HER": "two",
        "K": "two",
        "O": "two",
        "SpO": "two",
    }.items()
    for letters in [name.lower().rstrip("-")]
    for spoken in {" ".join(letters), letters} - {"her"}
    for number in numbers.split()
} | {"omega three": "omega-3", "co q ten": "CoQ10"}
# These are names, unless one of the given words follows: "plan b twelve hours later".
UNLESS_BEFORE = {
    "a one c": word_set("c section"),
    "b twelve": DURATIONS | {"hourly"},
    "covid nineteen": DURATIONS,
}


def _spoken_forms() -> Iterator[tuple[str, str]]:
    for text in INITIALISMS | ONLY_WHEN_SPELT | SCHEDULES | WITH_LETTER_A:
        spelt = " ".join(text.lower())
        for spoken in (spelt, text.lower()) if text in INITIALISMS else (spelt,):
            yield spoken, text
            yield f"{spoken}'s", f"{text}'s"
            if text in COUNTABLE and not spoken.endswith(" i"):  # "m r is" ends in a verb
                yield f"{spoken}s", f"{text}s"
        if text in COUNTABLE:
            yield f"{spelt} s", f"{text}s"
    yield from (NAMES | NUMBERED).items()


WRITTEN = {tuple(spoken.split()): text for spoken, text in _spoken_forms()}
BEGINNINGS = frozenset(spoken[:length] for spoken in WRITTEN for length in range(1, len(spoken)))
