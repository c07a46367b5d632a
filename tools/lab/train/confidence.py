"""Trains the confidence forest on streaming replays, with each word's features as they stood when shown."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from daemon.asr.confidence.estimator import ConfidenceEstimator
from daemon.asr.confidence.features import Features, WordInContext
from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.zeros import is_zero
from daemon.asr.loader import DecoderModels
from daemon.text.numbers import NUMBERS
from models.confidence.model import (
    ANY,
    SHIPPED_CONFIDENCE,
    CalibratedForest,
    ConfidenceModel,
    Pieces,
    WordStatistics,
    log_odds,
    vote_odds,
)
from tools.lab.measure.yardstick import align, read_reference, with_zeros_spelt
from tools.lab.train.export import forest_of, save_confidence
from tools.lab.train.fitting import FOLDS, fit_probe
from tools.lab.train.material import dictations, unlearned_speech, words_alone
from tools.lab.train.replays import replay, shipped_decoder_models

TREES, RIDGE = 500, 20_000.0
PRIOR_COUNT = 10  # at this count, the estimate for a word or a piece is half its own and half the average
LEAST_COUNT = 3


@dataclass(frozen=True)
class ConfidenceExample:
    word: WordHypothesis
    features: Features
    states: np.ndarray
    is_right: bool
    hides_stake: bool = False


Visit = list[ConfidenceExample]


class ExampleCollector(ConfidenceEstimator):
    """Collects each word's features, and estimates nothing."""

    def __init__(self, decoding: DecoderModels) -> None:
        super().__init__(decoding.matcher, decoding.confidence)
        self.notes: list[tuple[WordHypothesis, Features, np.ndarray]] = []

    def weigh(self, contexts: Sequence[WordInContext]) -> list[WordConfidence]:
        self.notes += [(context.word, context.features, context.states) for context in contexts]
        return [WordConfidence()] * len(contexts)


def train_confidence(corpus: Path) -> None:
    save_confidence(learn(training_visits(corpus, shipped_decoder_models())), SHIPPED_CONFIDENCE)


def training_visits(corpus: Path, decoding: DecoderModels) -> list[Visit]:
    wavs = *unlearned_speech(corpus), *dictations(), *words_alone(corpus)
    return [examples_in(wav, decoding) for wav in wavs]


def examples_in(wav: Path, decoding: DecoderModels) -> Visit:
    """Each shown word, labelled as the yardstick would. Stutters are left out, since it skips them."""
    collector = ExampleCollector(decoding)
    list(replay(wav, decoding.streaming_decoder(estimator=collector)))
    texts = [
        "zero" if is_zero(word.text) and word.no_word is not None else word.text
        for word, *_ in collector.notes
    ]
    alignment = align(with_zeros_spelt(read_reference(wav)), texts)
    hiding = {
        n
        for slip in alignment.slips
        if any(each in NUMBERS or decoding.matcher.is_medicine(each) for each in slip.said)
        for _, n in slip.shown
    }
    return [
        ConfidenceExample(*collector.notes[n], is_right, n in hiding)
        for n, is_right in alignment.is_right.items()
    ]


def learn(visits: Sequence[Visit], trees: int = TREES) -> ConfidenceModel:
    features, is_right, folds = training_table(visits)
    examples = [each for visit in visits for each in visit]
    hides_stake, states = (
        np.array([each.hides_stake for each in examples]),
        np.array([each.states for each in examples]),
    )
    probe, features[:, Features._fields.index("state_probe")] = fit_probe(
        states, is_right * 1.0, folds.tolist(), RIDGE
    )
    return ConfidenceModel(
        _statistics(visits),
        probe,
        _calibrated(features, is_right, folds, trees),
        _calibrated(features, hides_stake, folds, trees // 2),
    )


def _calibrated(features: np.ndarray, labels: np.ndarray, folds: np.ndarray, trees: int) -> CalibratedForest:
    held_out = cross_val_predict(
        new_forest(trees), features, labels, cv=PredefinedSplit(folds), method="predict_proba"
    )
    line = LogisticRegression().fit(vote_odds(held_out[:, 1:]), labels)
    forest = forest_of(new_forest(trees).fit(features, labels))
    return CalibratedForest(forest, (line.coef_.item(), line.intercept_.item()))


def new_forest(trees: int) -> Any:
    # A forest finds wrong words better than the plain posterior, a single tree or an SVM does.
    return RandomForestClassifier(
        trees, criterion="entropy", min_samples_leaf=8, max_features=5, n_jobs=-1, random_state=0
    )


def training_table(visits: Sequence[Visit]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, labels and folds. A visit's features rest on statistics that were learned without it."""
    rows = []
    for n, visit in enumerate(visits):
        statistics = _statistics([*visits[:n], *visits[n + 1 :]])
        for each in visit:
            p_value, error_rate = statistics.p_value(each.word.pieces), statistics.error_rate(each.word.text)
            rows.append(
                (each.features._replace(p_value=p_value, word_error_rate=error_rate), each.is_right, n)
            )
    features, labels, numbers = map(np.array, zip(*rows, strict=True))
    return features, labels, numbers % FOLDS


def _statistics(visits: Sequence[Visit]) -> WordStatistics:
    return learn_word_statistics(
        (each.word.text, each.word.pieces, each.is_right) for visit in visits for each in visit
    )


def learn_word_statistics(words: Iterable[tuple[str, Pieces, bool]]) -> WordStatistics:
    """`words` gives each shown word, its pieces, and whether it was right."""
    shown: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    scores = defaultdict(list)
    for text, pieces, is_right in words:
        shown[text], wrong[text] = shown[text] + 1, wrong[text] + (not is_right)
        for piece, peak in pieces if is_right else ():
            scores[piece].append(log_odds(peak))
    every, rate = np.concatenate([*scores.values()]), wrong.total() / shown.total()
    spreads = {ANY: (every.mean(), every.std())}
    for piece, own in scores.items():
        weight = len(own) / (len(own) + PRIOR_COUNT)
        variance = weight * np.var(own) + (1 - weight) * every.var()
        spreads[piece] = weight * np.mean(own) + (1 - weight) * every.mean(), np.sqrt(variance)
    common = (text for text, count in shown.items() if count >= LEAST_COUNT)
    rates = {text: (wrong[text] + PRIOR_COUNT * rate) / (shown[text] + PRIOR_COUNT) for text in common}
    return WordStatistics(spreads, {ANY: rate, **rates})
