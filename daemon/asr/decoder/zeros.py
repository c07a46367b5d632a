"""Counts the zeros in a number by sound alone.

The model splits a spoken zero among "oh", "o" and "zero", and the language model likes none of them, so
search would make "point five" of "point oh five".
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.text.numbers import NUMBERS

ZERO = re.compile(r"oh?|zer[aeiou]*")
ZERO_SPELLING = re.compile(r"\b(?:z ?o[oh]*|z[ei]r?[aeiou]*|er?o|o[oh]*)\b")  # a zero's misspellings
LIKE_DIGITS = {"to": "two", "too": "two", "for": "four", "ate": "eight", "won": "one"}
HESITATION_RISK = 0.1  # the risk that a restored zero, outside a decimal, was only an "uh"
LONGEST_GAP = 16  # frames that are searched beside a number

Spell = Callable[[tuple[int, int]], Mapping[str, float]]  # the likeliest spellings of a span of frames


def with_zeros(path: list[WordHypothesis], spell: Spell) -> list[WordHypothesis]:
    """Corrects the count of zeros in each number. A zero's certainty becomes that count's posterior."""
    others = [n for n, hypothesis in enumerate(path) if not is_zero(hypothesis.text)]
    mended = path[: others[0] + 1] if others else []
    for left, right in pairwise(others):
        before, zeros, after = mended[-1], path[left + 1 : right], path[right]
        start, stop = before.last_frame + 1, after.first_frame
        is_in_number = before.text in NUMBERS or after.text in NUMBERS
        if not (is_in_number and 0 < stop - start <= LONGEST_GAP):
            mended += [*zeros, after]
            continue
        chances = _chances_by_count(spell((start, stop)), has_zero=bool(zeros))
        count = max(chances, key=chances.__getitem__)
        is_made_up = count > len(zeros) and before.text != "point"
        if count != len(zeros):
            frames = (start + (2 * n + 1) * (stop - start) // (2 * count) for n in range(count))
            zeros = [
                WordHypothesis("oh", frame, frame, 1.0, pieces=(("▁oh", chances[count]),)) for frame in frames
            ]
        text = LIKE_DIGITS.get(after.text, after.text) if count and before.text == "point" else after.text
        more = sum(chance for each, chance in chances.items() if each > count)
        fewer = sum(chance for each, chance in chances.items() if each < count)
        fewer = max(fewer, HESITATION_RISK * is_made_up)
        mended += [
            replace(each, text=_spelt(each.text), certainty=chances[count], no_word=fewer) for each in zeros
        ]
        mended.append(replace(after, text=text, missed_zero=more))
    return mended + path[others[-1] + 1 if others else 0 :]


def is_zero(word: str) -> bool:
    return ZERO.fullmatch(word) is not None


def _spelt(zero: str) -> str:
    return "zero" if zero.startswith("z") else zero


def _chances_by_count(spellings: Mapping[str, float], *, has_zero: bool) -> dict[int, float]:
    """An "er" is the middle of "zero" where search has found one, and otherwise a hesitation."""
    chances: dict[int, float] = defaultdict(float)
    for spelling, chance in spellings.items():
        chances[len(ZERO_SPELLING.findall(spelling)) or int(has_zero and spelling == "er")] += chance
    return chances
