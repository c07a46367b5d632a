"""A word that the doctor spells out: P-E-T-E-R-S."""

import re
from itertools import pairwise

from daemon.asr.itn.rule_context import Speech, Written
from daemon.protocol.events import SENTENCE_ENDS
from daemon.text.numbers import COUNTING
from daemon.text.word_lists import word_set

CUES = word_set("spelled spelt spelling")
SPELLERS = word_set("i i'll we you me will can to")  # before the verb "spell", but not a dizzy one
SPELT = re.compile(r"[A-Z](?:-[A-Z])+")
CUE_WORDS = 5
LONGEST_GLUED = 3  # the recogniser runs letters together: "pe t ers"
# Model-labelled. Short words that are seldom letters run together, or part of a web address.
FUNCTION_WORDS = word_set(
    "a an the and or but if so as at by for from in into of off on out to up with i me we us you he him she "
    "it they them my our your his her its their this that is are was be am do did has had can may not no "
    "yes any all how who why way now too see say ask use get got let ok"
)


def is_letter(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def is_spelling(speech: Speech) -> bool:
    if any(SPELT.fullmatch(a) and b in SENTENCE_ENDS for a, b in pairwise(speech.shown[-CUE_WORDS:])):
        return False
    is_verb = any(a in SPELLERS and b == "spell" for a, b in pairwise(speech.before[-CUE_WORDS - 1 :]))
    return is_verb or speech.has_mentioned(CUES, CUE_WORDS)


def hyphenated(letters: str) -> str:
    return "-".join(letters.upper())


def spelt_word(speech: Speech) -> Written | None:
    if not is_spelling(speech) or (speech.word(0) in FUNCTION_WORDS and not _opens_word(speech)):
        return None
    letters, length = "", 0
    while more := _letters_at(speech, length):
        letters, length = letters + more.text, length + more.length
    while length > 1 and _is_next_phrase(speech, length - 1):
        length -= 1
        letters = letters.removesuffix(speech.word(length))
    has_letter = any(is_letter(word) and word not in FUNCTION_WORDS for word in speech.span(0, length))
    return Written(hyphenated(letters), length) if length > 1 and has_letter else None


def _opens_word(speech: Speech) -> bool:
    """Whether a function word is letters: "an" in "spelled an d e r s", but not "a" in "with a k"."""
    word = speech.word(0)
    if word in ("it", "that", "is", "as", "you", "me") or len(word) > 2 or speech.previous == "with":
        return False
    return is_letter(word) or (speech.previous in CUES and is_letter(speech.word(1)))


def _letters_at(speech: Speech, at: int) -> Written | None:
    word = speech.word(at)
    if word == "double" and is_letter(speech.word(at + 1)):
        return Written(2 * speech.word(at + 1), 2)
    if not word.isalpha() or len(word) > LONGEST_GLUED or word in COUNTING or speech.says(at, "as in"):
        return None
    if word in FUNCTION_WORDS and len(word) > 1 and (word in ("and", "or", "not") or _is_broken(speech, at)):
        return None
    return Written(word, 1)


def _is_broken(speech: Speech, at: int) -> bool:
    """Whether the speech is fluent from `at` on, after a break or a function word."""
    is_after_break = at > 0 and (
        speech.pauses_before(at) or speech.word(at - 1) in FUNCTION_WORDS - {"a", "i"}
    )
    return is_after_break and not is_letter(speech.word(at + 1))


def _is_next_phrase(speech: Speech, at: int) -> bool:
    """Whether the word at `at` leads into the words after it, as in "k o h on the form"."""
    word, following = speech.word(at), speech.fluent_word(at + 1)
    if word not in FUNCTION_WORDS or not following:
        return False
    return not is_letter(word) or speech.pauses_before(at) or following not in FUNCTION_WORDS | {"like"}
