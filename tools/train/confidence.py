"""Trains the confidence forest on streaming replays, with each word's features as they stood when shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from daemon.assembly import WordModels
from daemon.confidence.evidence import Case, Evidence
from daemon.confidence.judge import Judge
from daemon.confidence.verdict import Verdict
from daemon.search.decoder import Guess
from models.confidence.forest import Forest
from models.confidence.model import SHIPPED_CONFIDENCE, ConfidenceModel, Habits, vote_odds
from tools.measure.yardstick import Staged, align
from tools.train.fitting import FOLDS
from tools.train.material import dictations, interviews
from tools.train.replays import replay, shipped_words

TREES = 500


@dataclass(frozen=True)
class Example:
    word: Guess
    evidence: Evidence
    is_right: bool


Visit = list[Example]


class Clerk(Judge):
    """Notes the evidence, and judges nothing."""

    def __init__(self, words: WordModels) -> None:
        super().__init__(words.ear, words.confidence)
        self.notes: list[tuple[Guess, Evidence]] = []

    def weigh(self, cases: Sequence[Case]) -> list[Verdict]:
        self.notes += [(case.word, case.evidence) for case in cases]
        return [Verdict()] * len(cases)


def train_confidence(corpus: Path) -> None:
    learn(training_visits(corpus, shipped_words())).save(SHIPPED_CONFIDENCE)


def training_visits(corpus: Path, words: WordModels) -> list[Visit]:
    return [examples_in(wav, words) for wav in (*interviews(corpus), *dictations())]


def examples_in(wav: Path, words: WordModels) -> Visit:
    """Labelled as the yardstick would. It passes over stutters, so they are left out."""
    clerk = Clerk(words)
    list(replay(wav, words.transcriber(judge=clerk)))
    verdicts = align(Staged.read(wav).words, [word.text for word, _ in clerk.notes]).is_right
    return [Example(*clerk.notes[n], is_right) for n, is_right in verdicts.items()]


def learn(visits: Sequence[Visit], trees: int = TREES) -> ConfidenceModel:
    features, labels, folds = lessons(visits)
    votes = np.zeros(len(labels))
    for fold in np.unique(folds):
        held = folds == fold
        votes[held] = (
            new_forest(trees).fit(features[~held], labels[~held]).predict_proba(features[held])[:, 1]
        )
    line = LogisticRegression().fit(vote_odds(votes)[:, None], labels)
    forest = Forest.of(new_forest(trees).fit(features, labels))
    return ConfidenceModel(_habits(visits), forest, (line.coef_.item(), line.intercept_.item()))


def new_forest(trees: int) -> Any:
    return RandomForestClassifier(
        trees, criterion="entropy", min_samples_leaf=8, max_features=3, n_jobs=-1, random_state=0
    )


def lessons(visits: Sequence[Visit]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, labels and folds. A visit's features rest on habits that were learned without it."""
    rows = []
    for n, visit in enumerate(visits):
        habits = _habits([*visits[:n], *visits[n + 1 :]])
        for each in visit:
            p_value, error_rate = habits.p_value(each.word.pieces), habits.error_rate(each.word.text)
            rows.append(
                (each.evidence._replace(p_value=p_value, word_error_rate=error_rate), each.is_right, n)
            )
    features, labels, numbers = map(np.array, zip(*rows, strict=True))
    return features, labels, numbers % FOLDS


def _habits(visits: Sequence[Visit]) -> Habits:
    return Habits.learn(
        (each.word.text, each.word.pieces, each.is_right) for visit in visits for each in visit
    )
