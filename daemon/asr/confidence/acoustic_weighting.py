"""Reweights the confusion bin of a number or a negation towards the acoustic scores.

The language model finds any dose unlikely, and so gives weight to alternatives that the audio rules out.
"""

from collections import defaultdict

from daemon.asr.confidence.confusion_network import NO_WORD, Slot, likeliest_first
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.zeros import is_zero
from daemon.text.numbers import NUMBERS
from daemon.text.word_kinds import is_critical

OVERCONFIDENCE = 2.0  # the acoustic model is wrong up to this many times as often as it thinks


def weighed_by_sound(slot: Slot, word: WordHypothesis) -> Slot:
    if word.no_word is not None:
        slot = _of_zero(slot, word.text, word.no_word)
    elif is_critical(word.text):
        slot = _capped(_with_acoustic_zeros(slot, word), word)
    return likeliest_first(slot)


def _of_zero(slot: Slot, zero: str, no_word: float) -> Slot:
    digits = {phrase: chance for phrase, chance in slot.items() if phrase in NUMBERS and not is_zero(phrase)}
    rest = sum(chance for phrase, chance in slot.items() if phrase not in digits)
    return digits | {zero: rest * (1 - no_word), NO_WORD: rest * no_word}


def _with_acoustic_zeros(slot: Slot, word: WordHypothesis) -> Slot:
    if word.text not in NUMBERS or is_zero(word.text):
        return slot
    weighed = defaultdict(float, {NO_WORD: 0.0, f"oh {word.text}": word.missed_zero})
    for phrase, chance in slot.items():
        said = _without_zeros(phrase) or phrase
        weighed[said] += chance * (1 - word.missed_zero)
    return weighed


def _capped(slot: Slot, word: WordHypothesis) -> Slot:
    """Together, the phrases that lack the word are no likelier than its weakest piece allows."""
    lacking = {phrase: chance for phrase, chance in slot.items() if word.text not in phrase.split()}
    total, most = sum(lacking.values()), OVERCONFIDENCE * (1 - word.certainty)
    if total <= most:
        return slot
    capped = {phrase: chance * most / total for phrase, chance in lacking.items()}
    return slot | capped | {word.text: slot.get(word.text, 0.0) + total - most}


def _without_zeros(phrase: str) -> str:
    return " ".join(word for word in phrase.split() if not is_zero(word))
