from functools import cache

import numpy as np
import pytest

from models.spelling.edits import (
    ADD,
    LETTERS,
    RIGHT,
    SKIP,
    SKIPPED,
    STATES,
    STEPS,
    WRITE,
    WRONG,
    coded,
    edit_score,
    padded,
)
from tools.lab.train.mishearing import count_steps, learn_confusions


def plain_edit_score(step_scores, word, heard):
    @cache
    def best(n, done, state):
        if n == len(word) - 2:
            return 0 if (done, state) == (len(heard), SKIPPED) else -np.inf
        steps = step_scores[state, word[n], word[n + 1], word[n + 2]]
        ways = [steps[SKIP] + best(n + 1, done, SKIPPED)]
        if done < len(heard):
            letter = heard[done]
            ways.append(steps[ADD + letter] + best(n, done + 1, WRONG))
            ways.append(
                steps[WRITE + letter] + best(n + 1, done + 1, RIGHT if letter == word[n + 1] else WRONG)
            )
        return max(ways)

    return best(0, 0, RIGHT)


def test_the_kernels_agree_with_a_plain_search():
    rng = np.random.default_rng(0)
    step_scores = -5 * rng.random((STATES, LETTERS, LETTERS, LETTERS, STEPS), np.float32)
    for _ in range(40):
        word, heard = ("".join(rng.choice(list("abc"), rng.integers(1, 7))) for _ in range(2))
        word, heard, counts = padded(word), coded(heard), np.zeros(step_scores.shape, np.uint16)
        expected = pytest.approx(plain_edit_score(step_scores, word, heard), abs=1e-4)
        count_steps(step_scores, word, heard, counts)
        assert edit_score(step_scores, word, heard) == expected
        assert step_scores[counts > 0] @ counts[counts > 0] == expected


def test_a_confusion_is_learned_and_carries_over_to_other_words():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("axtomi"), 7)) for _ in range(200)]
    model = learn_confusions([(word, word.replace("x", "z")) for word in words])
    by_x, by_t = model.scores("zulane", [padded("xulane"), padded("tulane")])
    assert by_x > by_t + 4
