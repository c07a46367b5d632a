"""Learns the letter-confusion model from synthetic speech of the listed medicines."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numba import njit

from models.acoustic.network import AcousticModel
from models.acoustic.store import ModelStore, default_home
from models.language.classes import WordClass, read_list
from models.language.text import spoken_words
from models.spelling import edits
from models.spelling.mishearing import SHIPPED_MISHEARING, LetterConfusions, letter_trigrams
from tools.lab.train.export import save_mishearing
from tools.lab.train.hearing import Hearing, hear

ROUNDS = 4
DRAWS = 8  # spellings drawn for each saying, so that the model's second thoughts count too


def learn_from(hearings: Iterable[Hearing], pieces: Sequence[str]) -> LetterConfusions:
    rng, pairs = np.random.default_rng(0), []
    for hearing in hearings:
        if spellings := hearing.spellings(pieces):
            drawn = rng.choice(list(spellings), DRAWS, p=list(spellings.values()))
            pairs += [(hearing.term.lower(), spelling) for spelling in drawn.tolist() if spelling]
    return learn_confusions(pairs)


def train_mishearing(corpus: Path) -> None:
    """The drugs that it is measured on are left out, since the same voices say them there."""
    measured = {word for tsv in corpus.glob("instructions/*.tsv") for word in spoken_words(tsv.read_text())}
    medicines = [word for word in read_list(WordClass.MEDICINE) if word.lower() not in measured]
    np.random.default_rng(0).shuffle(medicines)
    network = AcousticModel(ModelStore(default_home()), threads=1)
    save_mishearing(learn_from(hear(medicines, network), network.pieces), SHIPPED_MISHEARING)


def learn_confusions(pairs: Sequence[tuple[str, str]]) -> LetterConfusions:
    """Viterbi training on pairs of a word and its spelling by ear."""
    runs = np.zeros((edits.LETTERS,) * 3, np.uint16)
    for _, heard in pairs:
        np.add.at(runs, letter_trigrams(heard), 1)
    model = LetterConfusions(np.zeros((edits.STATES, *runs.shape, edits.STEPS), np.uint16), runs)
    for _ in range(ROUNDS):
        steps = np.zeros_like(model.steps)
        for word, heard in pairs:
            count_steps(model.step_scores, edits.padded(word), edits.coded(heard), steps)
        model = LetterConfusions(steps, runs)
    return model


@njit
def count_steps(step_scores: np.ndarray, word: np.ndarray, heard: np.ndarray, counts: np.ndarray) -> None:
    """Traces the Viterbi path back, and adds one to `counts` for each of its steps."""
    best = edits.viterbi_table(step_scores, word, heard)
    n, done, state = len(best) - 1, len(heard), edits.SKIPPED
    while n or done:
        letter = heard[done - 1]
        ways = []
        if state == edits.SKIPPED:
            ways.append((n - 1, done, edits.SKIP))
        elif n > 0 and (letter == word[n]) == (state == edits.RIGHT):
            ways.append((n - 1, done - 1, edits.WRITE + letter))
        if state == edits.WRONG:
            ways.append((n, done - 1, edits.ADD + letter))
        top, way = -np.inf, (0, 0, 0, 0)
        for at, heard_at, step in ways:
            for before in range(edits.STATES):
                letters = word[at], word[at + 1], word[at + 2]
                score = best[at, heard_at, before] + step_scores[before][letters][step]
                if score > top:
                    top, way = score, (at, heard_at, before, step)
        n, done, state, step = way
        counts[state, word[n], word[n + 1], word[n + 2], step] += 1
