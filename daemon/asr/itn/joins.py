"""Rejoins words that the recogniser splits in two, such as "milli grams" and "to day"."""

from daemon.asr.itn.rule_context import Speech, Written
from daemon.text.numbers import BELOW_HUNDRED
from daemon.text.word_lists import word_set

METRIC = word_set("gram grams liter liters litre litres meter meters metre metres")
SECOND_HALVES = {
    "per": word_set("cent"),
    "milli": METRIC | word_set("mole moles equivalent equivalents"),
    "micro": METRIC,
    "kilo": METRIC,
    "centi": METRIC,
}
# After these, "to" is a word of its own: "up to day three", "from morning to night".
TAKES_TO = word_set(
    "day night morning dawn up prior due next close switch switched move moved compared opposed "
    "going want wants wanted need needs able try trying like have has used seem seems"
)
# "To" is also a word anywhere after these: "move the dose to night" is no order for tonight.
MOVING = word_set("move moved moving switch switched switching change changed changing shift swap from")
MAKES_DAY_A_NOUN = word_set("surgery care case unit center centre time shift shifts").union(BELOW_HUNDRED)
MAKES_NIGHT_A_NOUN = word_set("sweats shift shifts time terrors cramps pain")


def joined_at(speech: Speech, at: int) -> Written:
    """The word at `at`, with its second half if it has one."""
    word = speech.word(at)
    if word in SECOND_HALVES and speech.word(at + 1) in SECOND_HALVES[word]:
        return Written(word + speech.word(at + 1), 2)
    return Written(word, 1)


def join(speech: Speech) -> Written | None:
    speech = speech.to_sentence_end()
    if speech.word(0) == "to" and _is_split_day(speech):
        return Written("to" + speech.word(1), 2)
    joined = joined_at(speech, 0)
    return joined if joined.length > 1 else None


def _is_split_day(speech: Speech) -> bool:
    if speech.previous in TAKES_TO or speech.back(2) == "day":  # "day one to day five"
        return False
    following = speech.word(1)
    if following in ("day", "night") and speech.has_mentioned(MOVING):
        return False
    if following == "day":
        return speech.word(2) not in MAKES_DAY_A_NOUN
    if following == "night":
        return speech.word(2) not in MAKES_NIGHT_A_NOUN
    return following in ("morrow", "day's", "night's", "morrow's")
