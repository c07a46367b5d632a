"""Measures word confidence, doubt marks and alternatives: python -m tools.lab.measure.confidence --help"""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import soundfile
import typer
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from daemon.asr.confidence.confusion_network import posterior
from daemon.asr.confidence.critical_words import WordConfidence
from daemon.asr.confidence.estimator import ConfidenceEstimator
from daemon.asr.confidence.features import Features, WordInContext
from daemon.asr.loader import DecoderModels
from daemon.protocol.events import Event, Unclear, Word
from tools.lab.measure.yardstick import SHARED, align, read_reference, scorer, stage, with_zeros_spelt
from tools.lab.train.confidence import examples_in, training_table, training_visits
from tools.lab.train.replays import STORED, replay, shipped_decoder_models, store_passes

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

Rater = Callable[[WordInContext], float]
FALSE_ALARMS = 0.03  # of right words, as in the paper
SHUFFLES = 3


class OtherEstimator(ConfidenceEstimator):
    def __init__(self, decoding: DecoderModels, rate: Rater) -> None:
        super().__init__(decoding.matcher, decoding.confidence)
        self._rate = rate

    def weigh(self, contexts: Sequence[WordInContext]) -> list[WordConfidence]:
        return [WordConfidence(self._rate(context)) for context in contexts]


def captions(wavs: list[Path], decoding: DecoderModels, rate: Rater | None = None) -> dict[Path, list[Word]]:
    """A stretch that is marked as unclear is a doubtful word with no text."""
    events = (
        replay(wav, decoding.streaming_decoder(estimator=rate and OtherEstimator(decoding, rate)))
        for wav in wavs
    )
    return {wav: list(_words_of(each)) for wav, each in zip(wavs, events, strict=True)}


def _words_of(events: Iterable[Event]) -> Iterator[Word]:
    for event in events:
        if isinstance(event, Word):
            yield event
        elif isinstance(event, Unclear):
            yield Word("", event.start, event.start, event.shown, 0.0, doubtful=True)


def rating_figures(shown: dict[Path, list[Word]]) -> dict[str, Any]:
    references = ([word._asdict() for word in read_reference(wav)] for wav in shown)
    pairs = list(zip(references, ([asdict(word) for word in each] for each in shown.values()), strict=True))
    found = scorer()["score"](pairs)
    wrong = (found["sub"] + found["ins"]) / (100 - found["del"] + found["ins"])
    error_rate = wrong * (100 - found["caught_at_3"]) + (1 - wrong) * 100 * FALSE_ALARMS
    kept = {name: found[name] for name in ("wer", "auc", "nce", "caught_at_3", "unrated")}
    return kept | {"confidence_error_rate": round(error_rate, 2)}


def doubt_figures(shown: dict[Path, list[Word]]) -> dict[str, float]:
    """A number or a drug is wrong if it is missed or false, and flagged if a word in its place is."""
    counts: Counter[str] = Counter()
    spoken, vital = scorer()["spoken"], scorer()["NUMBER"] | scorer()["DRUGS"]
    for wav, words in shown.items():
        alignment = align(with_zeros_spelt(read_reference(wav)), [word.text for word in words])
        counts["alerts"] += sum(word.doubtful for word in words)
        for n, is_right in alignment.is_right.items():
            if is_right and vital.intersection(spoken(words[n].text)):
                counts.update(right_vital=1, right_vital_flagged=words[n].doubtful)
        for said, instead, between in alignment.slips:
            wrong = max(sum(each in vital for each in said), sum(each in vital for each, _ in instead))
            marks = sum(words[n].doubtful for _, n in instead) + sum(not each.text for each in words[between])
            counts["wrong_vital"] += wrong
            counts["wrong_vital_flagged"] += min(wrong, marks)
            offered = {each for _, n in instead for rival in words[n].rivals for each in spoken(rival)}
            counts["substituted"] += (substituted := min(len(said), len(instead)))
            counts["right_among_rivals"] += min(substituted, sum(each in offered for each in said))
    return {"minutes": round(sum(soundfile.info(wav).duration for wav in shown) / 60, 1), **counts}


def other_raters(decoding: DecoderModels) -> dict[str, Rater]:
    """Baseline estimators, trained and calibrated on the same data as the forest."""
    features, labels, folds = training_table(training_visits(SHARED / "corpus", decoding))
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]

    def trained(classifier: Any, columns: slice = slice(None)) -> Rater:
        fitted = CalibratedClassifierCV(classifier, cv=splits, ensemble=False).fit(
            features[:, columns], labels
        )
        return lambda context: float(fitted.predict_proba([context.features[columns]])[0, 1])

    return {
        "posterior": lambda context: posterior(context.slot, context.word.text),
        "posterior, calibrated": trained(LogisticRegression(), slice(1)),
        "one tree": trained(
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=100, random_state=0)
        ),
        "SVM": trained(make_pipeline(StandardScaler(), SVC(class_weight="balanced", C=0.3))),
    }


def feature_worths(wavs: list[Path], decoding: DecoderModels) -> dict[str, tuple[float, float]]:
    """The AUC of each feature alone, and what the forest's loses when that feature is shuffled."""
    examples = [each for wav in wavs for each in examples_in(wav, decoding)]
    features, labels = np.array([each.features for each in examples]), [each.is_right for each in examples]
    rng, whole = (
        np.random.default_rng(0),
        roc_auc_score(labels, decoding.confidence.is_right.chances(features)),
    )
    worths = {}
    for n, name in enumerate(Features._fields):
        alone, shuffled, loss = roc_auc_score(labels, features[:, n]), features.copy(), 0.0
        for _ in range(SHUFFLES):
            rng.shuffle(shuffled[:, n])
            loss += (whole - roc_auc_score(labels, decoding.confidence.is_right.chances(shuffled))) / SHUFFLES
        worths[name] = round(max(alone, 1 - alone), 3), round(loss, 4)
    return worths


def measure(
    scene: str,
    recordings: Annotated[list[Path], typer.Argument(help="From the shared corpus, such as dev/*.mp3.")],
    compare: Annotated[bool, typer.Option("--compare", help="Add other raters, and each feature.")] = False,
) -> None:
    """Print how well confidence, alerts and rivals do."""
    decoding, wavs = (
        shipped_decoder_models(),
        store_passes([stage(scene, each, STORED / scene) for each in recordings]),
    )
    shown = captions(wavs, decoding)
    print("forest", json.dumps(rating_figures(shown) | doubt_figures(shown)))
    if compare:
        for name, rate in other_raters(decoding).items():
            print(name, json.dumps(rating_figures(captions(wavs, decoding, rate))))
        print("features", json.dumps(feature_worths(wavs, decoding)))


if __name__ == "__main__":
    typer.run(measure)
