"""Whether each dose of an instruction is one whole amount. The lists are model-labelled."""

import re
from collections.abc import Sequence
from dataclasses import replace

from daemon.protocol.events import MARKS, Word
from daemon.room.captions.pin.sentence_cues import CONDITION, DOSING, OTHER_VERB, PHRASE_START
from daemon.text.doses import DOSE, FIGURE, FORM, UNIT
from daemon.text.numbers import ONES
from daemon.text.word_lists import any_of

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

# Model-labelled: all that may be dropped from between the two numbers.
APOLOGY = frozenset(
    "sorry i i'm mean meant no nope actually or rather wait make that it scratch correction oops oh pardon "
    "excuse me my mistake".split()
)


def is_garbled(text: str) -> bool:
    """Whether the amount is ambiguous, as in "Take 50, 15 units" or "Take 100 and. 50 mg"."""
    if TWO_UNITS.search(text) or CUT_COMPARISON.search(text):
        return True
    doses = [each for each in DOSE.finditer(text) if each["figure"]]
    return any(map(_follows_stray_number, doses)) or any(map(_restates, doses, doses[1:]))


def _follows_stray_number(dose: re.Match[str]) -> bool:
    number = BARE_NUMBER.search(dose.string[: dose.start()])
    if number is None:
        return False
    clause = CLAUSE_BREAK.split(dose.string[: number.start()])[-1]
    is_small = len(number["figure"]) == 1 or (number["figure"] in ONES and dose["figure"][0].isdigit())
    is_count = dose["strength"] and is_small and number[0] == f"{number['figure']} "
    is_strength = dose["form"] and re.fullmatch(r"[\d,]{3,}", number["figure"]) and not NO_DRUG.search(clause)
    if is_count or is_strength:  # "2 500 mg tablets", "metformin 500, 2 tablets"
        return False
    return not _introduces_label(clause)


def _introduces_label(clause: str) -> bool:
    """Whether the number after the clause is plainly a reading or a time, as in a sliding scale."""
    *orders, rest = SETS_DOSE.split(clause)
    *doses, after_dose = DOSE.sub("\n", rest).split("\n")
    is_phrase = (doses or not orders) and PHRASE_START.match(after_dose.lstrip())
    return bool(is_phrase or LABEL.search(clause) or READING.search(rest) or RANGE.match(clause))


def _restates(earlier: re.Match[str], later: re.Match[str]) -> bool:
    """Whether the later dose restates the earlier. A count's strength does not: "2 tablets, 500 mg"."""
    if bool(earlier["form"]) != bool(later["form"]):
        return False
    between, after = later.string[earlier.end() : later.start()], later.string[later.end() :]
    has_no_occasion = re.fullmatch(r"(?: [a-z]+)*, ", between) and after[:1] in ("", ".")
    return bool(re.fullmatch(AGAIN, between) or (has_no_occasion and not re.search(CONDITION, between)))


def without_retractions(words: Sequence[Word]) -> list[Word] | None:
    """Removes the numbers that the doctor took back. Returns None unless it is certain what stands."""
    standing: list[Word] = []
    for n, word in enumerate(words):
        if word.replaces is not None:
            at = _start_of_slip(standing, word.replaces, following=words[n + 1 : n + 2])
            if at is None:
                return None
            del standing[at:]
        standing.append(replace(word, replaces=None))
    return standing


def _start_of_slip(before: Sequence[Word], taken_back: str, following: Sequence[Word]) -> int | None:
    """Finds the number that was taken back, if only an apology and repeated words follow it."""
    texts = [word.text.lower() for word in before]
    figure = taken_back.lower().partition(" ")[0]
    places = [n for n, text in enumerate(texts) if text.partition(" ")[0] == figure]
    if len(places) != 1 or texts[at := places[0]] != taken_back.lower():
        return None
    between = [text for text in texts[at + 1 :] if text not in MARKS and text not in APOLOGY]
    if between[:1] == [word.text.lower() for word in following]:
        between = between[1:]
    return at if not between or between == texts[max(0, at - len(between)) : at] else None
