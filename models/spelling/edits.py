"""A weighted edit distance from a word to its spelling by ear, which is how the acoustic model wrote it.

At each letter of the word, and once more at its end, the model may *add* letters, and then either
*writes* one in its place or *skips* it. What it does depends on the letters to either side, and on
whether its last step went wrong, since mistakes come in runs.
"""

import numpy as np
from numba import njit

ALPHABET = " abcdefghijklmnopqrstuvwxyz"  # in a word's own letters, the space is either end
LETTERS = len(ALPHABET)
WRITE, ADD, SKIP, STEPS = 0, LETTERS, 2 * LETTERS, 2 * LETTERS + 1  # a step is WRITE + letter, and so on
RIGHT, WRONG, SKIPPED, STATES = 0, 1, 2, 3  # the states: how the last step went


def coded(text: str) -> np.ndarray:
    return np.array([ALPHABET.index(letter) for letter in text if letter in ALPHABET], np.int64)


def padded(word: str) -> np.ndarray:
    return coded(f" {word.replace(' ', '')}  ")


@njit(cache=True)
def viterbi_table(step_scores: np.ndarray, word: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """The best score by letters of the word, letters heard, and state. The word's end counts as a letter."""
    best = np.full((len(word) - 1, len(heard) + 1, STATES), -np.inf)
    best[0, 0, RIGHT] = 0
    for n in range(len(word) - 2):
        for done in range(len(heard) + 1):
            for state in range(STATES):
                so_far, steps = best[n, done, state], step_scores[state, word[n], word[n + 1], word[n + 2]]
                best[n + 1, done, SKIPPED] = max(best[n + 1, done, SKIPPED], so_far + steps[SKIP])
                if done < len(heard):
                    letter = heard[done]
                    best[n, done + 1, WRONG] = max(best[n, done + 1, WRONG], so_far + steps[ADD + letter])
                    then = RIGHT if letter == word[n + 1] else WRONG
                    written = so_far + steps[WRITE + letter]
                    best[n + 1, done + 1, then] = max(best[n + 1, done + 1, then], written)
    return best


@njit(cache=True)
def edit_score(step_scores: np.ndarray, word: np.ndarray, heard: np.ndarray) -> float:
    """log P(heard | word) along the likeliest steps. `word` is padded."""
    return viterbi_table(step_scores, word, heard)[-1, -1, SKIPPED]
