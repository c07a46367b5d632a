"""Counts the zeros in a number by sound alone.

The model splits a spoken zero among "oh", "o" and "zero", and the language model likes none of them, so
search would make "point five" of "point oh five".
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise

from daemon.search.decoder import Guess
from daemon.word_kinds import NUMBERS

ZERO = re.compile(r"o+h?|owe?|z[aeioru]*")
LIKE_DIGITS = {"to": "two", "too": "two", "for": "four", "ate": "eight", "won": "one"}
LONGEST_GAP = 16  # frames that are searched beside a number

Spell = Callable[[tuple[int, int]], Mapping[str, float]]  # the likeliest spellings of a span of frames


def with_zeros(path: list[Guess], spell: Spell) -> list[Guess]:
    """A zero's certainty is then the chance that there are just that many."""
    others = [n for n, guess in enumerate(path) if not is_zero(guess.text)]
    mended = path[: others[0] + 1] if others else []
    for left, right in pairwise(others):
        before, zeros, after = mended[-1], path[left + 1 : right], path[right]
        start, stop = before.last_frame + 1, after.first_frame
        is_in_number = before.text in NUMBERS or after.text in NUMBERS
        if not (is_in_number and 0 < stop - start <= LONGEST_GAP):
            mended += [*zeros, after]
            continue
        chances = _chances_by_count(spell((start, stop)))
        count = max(chances, key=chances.__getitem__)
        if count != len(zeros):
            frames = (start + (2 * n + 1) * (stop - start) // (2 * count) for n in range(count))
            zeros = [Guess("oh", frame, frame, 1.0, pieces=(("▁oh", chances[count]),)) for frame in frames]
        text = LIKE_DIGITS.get(after.text, after.text) if count and before.text == "point" else after.text
        more = sum(chance for each, chance in chances.items() if each > count)
        fewer = sum(chance for each, chance in chances.items() if each < count)
        mended += [
            replace(each, text=_spelt(each.text), certainty=chances[count], no_word=fewer) for each in zeros
        ]
        mended.append(replace(after, text=text, missed_zero=more))
    return mended + path[others[-1] + 1 if others else 0 :]


def weighed_by_sound(slot: Mapping[str, float], word: Guess) -> dict[str, float]:
    """A slot of the confusion network, with the count of zeros as it was heard."""
    if word.no_word is not None:
        digits = {phrase: chance for phrase, chance in slot.items() if _without_zeros(phrase) in NUMBERS}
        rest = sum(chance for phrase, chance in slot.items() if phrase not in digits)
        weighed = digits | {word.text: rest * (1 - word.no_word), "": rest * word.no_word}
    elif word.text in NUMBERS and not is_zero(word.text):
        weighed = defaultdict(float, {"": 0.0, f"oh {word.text}": word.missed_zero})
        for phrase, chance in slot.items():
            said = _without_zeros(phrase) or phrase
            weighed[word.text if LIKE_DIGITS.get(said) == word.text else said] += chance * (
                1 - word.missed_zero
            )
    else:
        return dict(slot)
    return dict(sorted(weighed.items(), key=lambda entry: -entry[1]))


def is_zero(word: str) -> bool:
    return ZERO.fullmatch(word) is not None and word != "zoo"


def _spelt(zero: str) -> str:
    return "zero" if zero.startswith("z") else "oh"


def _without_zeros(phrase: str) -> str:
    return " ".join(word for word in phrase.split() if not is_zero(word))


def _chances_by_count(spellings: Mapping[str, float]) -> dict[int, float]:
    chances: dict[int, float] = defaultdict(float)
    for spelling, chance in spellings.items():
        chances[sum(map(is_zero, spelling.split()))] += chance
    return chances
