"""Whether each dose of an instruction is one whole amount. The lists are model-labelled."""

import re

from daemon.room.wording import CONDITION, DOSING, OTHER_VERB, PHRASE_START, any_of
from daemon.word_kinds import DOSE_UNITS, NUMBERS
from daemon.writing.measures import DOSE_FORMS

UNIT, FORM = any_of(" ".join(DOSE_UNITS)), any_of(" ".join(DOSE_FORMS))
SPOKEN = any_of(" ".join(NUMBERS - {"once", "twice"}))
# A word that the next belongs with: "twenty five" is one number, and "fifty twenty" is two.
LEADS_ON = (
    rf"(?:{any_of('hundred thousand point')}"
    rf"|{SPOKEN}(?= {any_of('hundred thousand million point half quarter')})"
    rf"|\b\w+ty(?= {any_of('one two three four five six seven eight nine')}))"
)
FIGURE = rf"(?:(?<![\w.,/:-])\d+(?:[.,]\d+)*(?:(?: \d)?/\d)?|(?:{LEADS_ON} )*{SPOKEN})"
A_DOSE = re.compile(
    rf"(?P<figure>{FIGURE})(?: an?)? (?:international )?(?:(?P<form>{FORM})|{UNIT}(?P<strength> {FORM})?)"
)
VERB = rf"(?:{DOSING}|{OTHER_VERB})"
AGAIN = rf"[,.]? (?:{VERB} (?:to )?)?"  # all that parts a false start from the next try
CUT = r"(?: (?:and|to|or)(?: a)?[,.] |[,.] (?:(?:and|to|or) )?)(?:a )?"  # a mark inside "one and a half"
BARE_NUMBER = re.compile(rf"(?P<figure>{FIGURE})(?:{AGAIN}|{CUT})$")
CLAUSE_BREAK = re.compile(r"[,.?] ")
SETS_DOSE = re.compile(rf"{VERB}|\bdose\b")
NO_DRUG = re.compile(rf"^$|(?:{VERB}|\bis|\bto) $")
READING = re.compile(rf"{CONDITION}|{any_of('sugar glucose reading level inr')}")
LABEL = re.compile(rf"{any_of('over under above below than day week type call')} $")
RANGE = re.compile(rf"(?:and )?{FIGURE} to $")
TWO_UNITS = re.compile(rf"{UNIT}[,.]? {UNIT}|{FORM}(?<=s)[,.]? {FORM}")
CUT_COMPARISON = re.compile(r"(?:^|[,.?] )than\b|\bthan[,.]")


def is_garbled(text: str) -> bool:
    """Like "Take 50, 15 units" or "Take 100 and. 50 mg", where nothing says which amount is meant."""
    if TWO_UNITS.search(text) or CUT_COMPARISON.search(text):
        return True
    doses = list(A_DOSE.finditer(text))
    return any(map(_follows_stray_number, doses)) or any(map(_restates, doses, doses[1:]))


def _follows_stray_number(dose: re.Match[str]) -> bool:
    number = BARE_NUMBER.search(dose.string[: dose.start()])
    if number is None:
        return False
    clause = CLAUSE_BREAK.split(dose.string[: number.start()])[-1]
    is_count = dose["strength"] and len(number["figure"]) == 1 and number[0] == f"{number['figure']} "
    is_strength = dose["form"] and re.fullmatch(r"[\d,]{3,}", number["figure"]) and not NO_DRUG.search(clause)
    if is_count or is_strength:  # "2 500 mg tablets", "metformin 500, 2 tablets"
        return False
    return not _introduces_label(clause)


def _introduces_label(clause: str) -> bool:
    """Whether the number after it is plainly a reading or a time, as in a sliding scale."""
    *orders, rest = SETS_DOSE.split(clause)
    *doses, after_dose = A_DOSE.sub("\n", rest).split("\n")
    is_phrase = (doses or not orders) and PHRASE_START.match(after_dose.lstrip())
    return bool(is_phrase or LABEL.search(clause) or READING.search(rest) or RANGE.match(clause))


def _restates(earlier: re.Match[str], later: re.Match[str]) -> bool:
    """A count may have its strength beside it: "2 tablets, 500 mg"."""
    if bool(earlier["form"]) != bool(later["form"]):
        return False
    between, after = later.string[earlier.end() : later.start()], later.string[later.end() :]
    has_no_occasion = re.fullmatch(r"(?: [a-z]+)*, ", between) and after[:1] in ("", ".")
    return bool(re.fullmatch(AGAIN, between) or (has_no_occasion and not re.search(CONDITION, between)))
