"""Initialisms and other names made of letters, whether spelt out or already joined."""

import re

from daemon.asr.itn.abbreviations import BEGINNINGS, INITIALISMS, NUMBERED, SCHEDULES, UNLESS_BEFORE, WRITTEN
from daemon.asr.itn.drugs import follows_drug
from daemon.asr.itn.measures import VERBS
from daemon.asr.itn.names import number_ends_name
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import run_end
from daemon.asr.itn.spelling import hyphenated, is_letter
from daemon.text.numbers import BELOW_HUNDRED, amount
from daemon.text.word_kinds import is_hesitation
from daemon.text.word_lists import word_set

GLUED = re.compile(r"[b-df-hj-np-tv-xz]{2,5}")  # with no vowel, these can only be letters: "phq"
NOT_LETTERS = word_set(
    "mg mgs mcg mcgs ml mls cc ccs kg kgs cm mm lb lbs ft hr hrs mr mrs ms dr drs st vs th sh shh"
)
SHORTEST_SPELT = 5  # so many letters that no list has are a word spelt out
ALSO_WORDS = ("a", "i")
VOWEL_SOUNDS = "aefhilmnorsx"  # the letters that take "an"
DETERMINERS = word_set("a an the your my his her their our any no")
AFTER_NAME = VERBS | word_set(
    "and or but in for of to on at with test level score scan result came shows showed"
)
# Model-labelled: what follows the pronoun "I".
AFTER_PRONOUN = VERBS | word_set(
    "am do don't did have had think want need know mean see hope guess just also told said gave sent"
)
# After these "i" is the pronoun, and need not wait to see whether "i v" follows.
BEFORE_PRONOUN = word_set("am can could may shall should")
BEFORE_LETTER = word_set("vitamin vitamins hepatitis hep type group influenza strep plan part")
BEFORE_LETTER_A = word_set("vitamin hepatitis hep influenza")
NOT_NUMBERED = ("A", "I", "O", "Q", "X")  # "q six hours", "x three"
LARGEST_PLAIN_NUMBER = 12  # a larger one after an initialism is likelier to be its value
CONCENTRATIONS = {"a": 100, "one": 100, "two": 200, "three": 300, "five": 500}  # of insulin, in units per mL


def concentration(speech: Speech, at: int = 0) -> Written | None:
    """An insulin concentration. It ends at "hundred", so the dose stays apart: "U-500, 25 units"."""
    if speech.word(at) == "u" and speech.word(at + 1) in CONCENTRATIONS and speech.word(at + 2) == "hundred":
        return Written(f"U-{CONCENTRATIONS[speech.word(at + 1)]}", 3)
    return None


def initialism(speech: Speech) -> Written | None:
    if speech.word(0) == "i" and speech.previous in BEFORE_PRONOUN:
        return None
    listed, end = _listed_at(speech, 0), _letters_end(speech)
    if listed and listed.length >= end:
        return None if _is_article(speech, listed.length) else listed
    if not end or _is_article(speech, end):
        return None
    words = speech.span(0, end)
    if {*ALSO_WORDS}.issuperset(words) or {"o"}.issuperset(words):
        return None
    if first := _first_of_several(speech, end):
        return first
    letters = "".join(words).upper()
    if end >= SHORTEST_SPELT or (end > 2 and speech.has_mentioned(word_set("name surname"), 4)):
        return Written(hyphenated(letters), end)
    return _numbered(speech, letters, end) or (Written(letters, end) if len(letters) > 1 else None)


def _listed_at(speech: Speech, start: int) -> Written | None:
    found = None
    spoken: tuple[str, ...] = ()
    while not spoken or spoken in BEGINNINGS:
        spoken += (speech.word(start + len(spoken)),)
        if spoken in WRITTEN and not _takes_a_count(speech, spoken, start + len(spoken)):
            found = Written(WRITTEN[spoken], len(spoken))
    return found


def _takes_a_count(speech: Speech, spoken: tuple[str, ...], end: int) -> bool:
    name = " ".join(spoken)
    if name in NUMBERED:
        return not number_ends_name(speech, end - 1, end)
    return name in UNLESS_BEFORE and speech.word(end) in UNLESS_BEFORE[name]


def _are_letters(speech: Speech, word: str) -> bool:
    if GLUED.fullmatch(word) is None:
        return is_letter(word)
    is_name = not speech.glossary.texts.get(word, word.upper()).isupper()  # such as Ng
    return not (is_name or word in NOT_LETTERS or is_hesitation(word))


def _letters_end(speech: Speech) -> int:
    """The index after the letters that belong together at the start."""
    if not _are_letters(speech, speech.word(0)):
        return 0
    if speech.word(0).upper() in INITIALISMS or speech.previous in BEFORE_LETTER:
        return 1
    end = 1
    while _are_letters(speech, speech.word(end)) and not _starts_another(speech, end):
        end += 1
    while end > 1 and _is_next_word(speech, end - 1):
        end -= 1
    return end


def _starts_another(speech: Speech, at: int) -> bool:
    if concentration(speech, at):
        return True
    other, is_after_word = _listed_at(speech, at), at == 1 and speech.word(0) in ALSO_WORDS
    if other and not all(map(is_letter, speech.span(at, at + other.length))):  # "a c section"
        return is_after_word or other.text not in NUMBERED.values()  # but "h l a b two" is one name
    if not speech.pauses_before(at) or any(speech.pauses_before(n) for n in range(1, at)):
        return False
    if at == 1 and is_letter(speech.word(0)):
        return is_after_word and not speech.pauses_before(2)
    if other or speech.break_before(at).is_stop:
        return True
    is_last_letter = speech.word(at) not in ALSO_WORDS and not is_letter(speech.word(at + 1))  # "p h, q nine"
    return speech.span(0, at) in WRITTEN and not (is_letter(speech.word(at)) and is_last_letter)


def _is_next_word(speech: Speech, at: int) -> bool:
    """Whether a last "a" or "i" is the article or the pronoun: "the c g m i ordered"."""
    word = speech.word(at)
    if word not in ALSO_WORDS or speech.span(0, at + 1) in WRITTEN:
        return False
    following = speech.fluent_word(at + 1)
    if not following:
        return speech.span(0, at) in WRITTEN
    if speech.pauses_before(at) or speech.span(0, at) in WRITTEN:
        return True
    if word == "a":
        return following not in AFTER_NAME and following not in BELOW_HUNDRED
    return following.endswith("ed") or following in AFTER_PRONOUN - ({"is"} if at > 2 else AFTER_NAME)


def _is_article(speech: Speech, end: int) -> bool:
    """Whether a first "a" is the article, and not one of the letters up to `end`."""
    if speech.word(0) != "a" or end == 1:
        return False
    if speech.previous in DETERMINERS:
        return False
    rest = _listed_at(speech, 1)
    if speech.span(0, end) in WRITTEN:
        return rest is not None and rest.length >= end  # "a s t i"
    if rest and rest.length >= min(end - 1, 3):
        return True
    return end <= SHORTEST_SPELT and speech.word(1)[0] not in VOWEL_SOUNDS


def _first_of_several(speech: Speech, end: int) -> Written | None:
    """As in "p o b i d". A name such as "p e t e r" can part into listed words by chance."""
    texts, at = [], 0
    while at < end and (listed := _listed_at(speech, at)):
        texts.append(listed)
        at += listed.length
    is_plain = any(each.text in INITIALISMS | SCHEDULES for each in texts)
    return texts[0] if at == end and is_plain else None


def _numbered(speech: Speech, letters: str, start: int) -> Written | None:
    """Letters with a number, written like a gene (SGLT2), a scale (PHQ-9) or a vertebra (C5)."""
    if letters in NOT_NUMBERED or speech.previous in BEFORE_LETTER or follows_drug(speech):
        return None
    if speech.word(start) not in BELOW_HUNDRED:
        return None
    if speech.pauses_before(start) and speech.word(start + 1) not in VERBS:  # "your p h q, nine was"
        return None
    for end in (run_end(speech, start), start + 1):
        value = amount(speech.span(start, end))
        if not value or value % 1 or not (letters == "U" or number_ends_name(speech, start, end)):
            continue
        if (
            len(letters) == 1
            or value <= LARGEST_PLAIN_NUMBER
            or speech.word(end) in AFTER_NAME - {"and", "in", "on", "at"}
        ):
            is_closed = len(letters) > 3 or (len(letters) == 1 and letters != "U")
            return Written(f"{letters}{'' if is_closed else '-'}{int(value)}", end)
    return None


def capital_letter(speech: Speech) -> Written | None:
    """The pronoun "I", and a letter that stands alone: "vitamin D"."""
    word = speech.word(0)
    if word in ("a", "o") and speech.has_mentioned(word_set("type group"), 3) and "blood" in speech.before:
        is_capital = speech.word(1) in ("positive", "negative")
    elif word == "a":
        # "Take one vitamin a day" has an article.
        is_capital = speech.previous in BEFORE_LETTER_A and speech.word(1) not in ("day", "week", "few")
    elif word in ("o", "q", "x"):
        is_capital = speech.previous in BEFORE_LETTER or speech.says(1, "as in")
    else:
        is_capital = is_letter(word) or word in ("i'm", "i'll", "i've", "i'd")
    return Written(word.capitalize(), 1) if is_capital else None
