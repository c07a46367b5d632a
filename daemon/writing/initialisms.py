"""Initialisms and other names made of letters, whether spelt out or already joined."""

from collections.abc import Iterator

from daemon.writing.cardinals import BELOW_HUNDRED
from daemon.writing.lookahead import Speech, Written, word_set
from daemon.writing.measures import COUNTED, DURATIONS, unit_at
from daemon.writing.runs import is_number_word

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
# Joined up, these are ordinary words, names or hesitations.
ONLY_WHEN_SPELT = word_set("ALT ANA BID BUN CAD ED ER GU ID IM MI MS OB OT PE PET PT QID RA TID")
NAMES = {
    "a one c": "A1C",
    "h b a one c": "HbA1c",
    "hba one c": "HbA1c",
    "a and e": "A&E",
    "a fib": "AFib",
    "afib": "AFib",
    "b twelve": "B12",
    "c diff": "C. diff",
    "c pap": "CPAP",
    "c section": "C-section",
    "covid nineteen": "COVID-19",
    "e coli": "E. coli",
    "h pylori": "H. pylori",
    "o b g y n": "OB-GYN",
    "p h": "pH",
    **{f"x{gap}{rest}": f"X-{rest}" for gap in ("", " ") for rest in ("ray", "rays", "rayed", "ray's")},
}
# Here the number may belong to what follows instead: "vitamin d three times a week".
NUMBERED = {
    f"{' '.join(letters.lower())} {number}": f"{letters}{BELOW_HUNDRED[number]}"
    for letters, numbers in {
        "B": "six",
        "CO": "two",
        "D": "three",
        "L": "one two three four five",
        "O": "two",
        "S": "one",
        "SpO": "two",
        "T": "three four",
    }.items()
    for number in numbers.split()
}
AFTER_COUNT = COUNTED | word_set("a per every daily hourly to or")
# These are the name, unless what follows shows otherwise: "plan b twelve hours later".
UNLESS_BEFORE = {
    "a one c": word_set("c section"),
    "b twelve": DURATIONS | {"hourly"},
    "covid nineteen": DURATIONS,
}
BEFORE_LETTER = word_set("vitamin vitamins hepatitis hep type group influenza strep plan part")
BEFORE_LETTER_A = word_set("vitamin hepatitis hep influenza")
# After these "i" is the pronoun, and need not wait to see whether "i v" follows.
BEFORE_PRONOUN = word_set("am can could may shall should")


def _spoken_forms() -> Iterator[tuple[str, str]]:
    for text in INITIALISMS | ONLY_WHEN_SPELT:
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


def initialism(speech: Speech) -> Written | None:
    word = speech.word(0)
    if (word == "i" and speech.previous in BEFORE_PRONOUN) or (len(word) == 1 and _is_spelling(speech)):
        return None
    found = _longest_at(speech, 0)
    if found and word == "a":
        after_article = _longest_at(speech, 1)
        if after_article and after_article.length >= found.length:  # "a s t i"
            return None
    return found


def _is_spelling(speech: Speech) -> bool:
    """Whether a name is being spelt out, whose letters may form an initialism by chance."""
    last, earlier = (len(word) == 1 and word.isalpha() for word in (speech.back(1), speech.back(2)))
    return last and (earlier or speech.previous not in ("a", "i")) and speech.back(2) not in BEFORE_LETTER


def _longest_at(speech: Speech, start: int) -> Written | None:
    found = None
    spoken: tuple[str, ...] = ()
    while not spoken or spoken in BEGINNINGS:
        spoken += (speech.word(start + len(spoken)),)
        if spoken in WRITTEN and not _takes_a_count(speech, spoken, start + len(spoken)):
            found = Written(WRITTEN[spoken], len(spoken))
    return found


def _takes_a_count(speech: Speech, spoken: tuple[str, ...], end: int) -> bool:
    name = " ".join(spoken)
    if name not in NUMBERED:
        return name in UNLESS_BEFORE and speech.word(end) in UNLESS_BEFORE[name]
    following = speech.word(end)
    return is_number_word(following) or following in AFTER_COUNT or unit_at(speech, end) is not None


def capital_letter(speech: Speech) -> Written | None:
    """The pronoun "I", and letters that name a kind: "vitamin D"."""
    word = speech.word(0)
    if word == "a":
        # "Take one vitamin a day" has an article.
        is_capital = speech.previous in BEFORE_LETTER_A and speech.word(1) not in ("day", "week", "few")
    else:
        is_letter = len(word) == 1 and speech.previous in BEFORE_LETTER
        is_capital = is_letter or word in ("i", "i'm", "i'll", "i've", "i'd")
    return Written(word.capitalize(), 1) if is_capital else None
