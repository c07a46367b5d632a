"""Keeps a prohibition from being pinned as its opposite. The lists are model-labelled."""

import re
from collections.abc import Sequence

from daemon.room.captions.pin.sentence_cues import CONDITION, DOSING, PHRASE_START, SentenceCues
from daemon.text.doses import DOSE
from daemon.text.negations import NEGATION, THING_DENIED
from daemon.text.word_lists import any_of

SUBJECT = any_of(r"you he she they we him her them anyone anybody (?:your|the)_\w+")
ADVERB = any_of(r"ever even just also again once always yet now please you to (?!apply)\w+ly")
ADVERBS = re.compile(rf"(?: {ADVERB})* ?")
ASIDE = re.compile(  # it may come between a negation and its verb
    rf"{PHRASE_START.pattern}|{ADVERB}[,.]|"
    + any_of("ever even and whatever however no_matter regardless though although i_repeat i_mean")
)
# Where a negation has no verb to come: "If it does not", "or not", "is not in the lung", "but not with wine".
SPENT = re.compile(
    rf"{CONDITION}(?: (?:it|that|this|{SUBJECT}))?(?: (?:do|does|did|is|are|can))? (?:not|cannot|\w+n't)\b"
    r"|\bor not\b|(?:(?:\b(?:is|are|was|were|but)|'s|'re|,) not|\b(?:is|are|was|were)n't)"
    r"(?= \w)(?! to\b| ever\b)(?!.*\bto\b)"
)
ANSWER = re.compile(rf"(?:no, )?{THING_DENIED}\.")
VERB_IS_DUE = re.compile(  # "I don't think you can", "Don't let him"
    rf"(?:{any_of('ever dare can could may might would will to should must')} ?(?:{SUBJECT})?"
    rf"|{any_of('that let make recommend suggest advise')} {SUBJECT})(?:,? {ADVERB})*\W*$"
)
EXCESS = re.compile(rf"(?:\bmore than|\bexceed|{DOSING} (?:over|above)) [\w.,/]*?(?:{DOSE.pattern})")
EXCESS_IS_BARRED = re.compile(
    rf"(?:(?:{NEGATION}|{any_of('no avoid without')})(?:, [^.?]*,)? [^.,?]*(?:{DOSING}\. )?"
    rf"|{CONDITION}[^.,?]*(?:{SUBJECT}(?: \w+){{0,3}}|\bis|'s) )$"
)


def may_forbid_next(earlier: Sequence[SentenceCues], order: SentenceCues) -> bool:
    """Whether `earlier` ends in a negation that awaits its verb: "Do not. Under any circumstances."."""
    if earlier and ANSWER.fullmatch(earlier[-1].text) and re.match(DOSING, order.text):
        return False  # a thing takes no tablets, so "It should not." is an answer
    for cues in reversed(earlier):
        if _has_open_negation(cues):
            return True
        if cues.has_dose or not ASIDE.match(cues.gist):
            break
    return False


def orders_excess(text: str) -> bool:
    """Nobody is told to take "more than" a dose, so a "not" or an "if" has been lost or cut off."""
    return any(not EXCESS_IS_BARRED.search(text[: found.start()]) for found in EXCESS.finditer(text))


def _has_open_negation(cues: SentenceCues) -> bool:
    """A negation is closed only by a verb or object that comes straight after it, or by a dose."""
    text = SPENT.sub("", cues.text)
    for found in re.finditer(NEGATION, text):
        rest = text[found.end() :]
        if VERB_IS_DUE.search(rest):
            return True
        following = ADVERBS.sub("", rest, count=1)
        # In "under no circumstances" the noun is not what is denied.
        is_closed = following[:1].isalnum() and not ASIDE.match(following) and not found[0].endswith(" no")
        if not (is_closed or DOSE.search(rest)):
            return True
    return False
