"""Turns fitted models into the plain arrays and the files that models/ loads."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from models import sound_kinds
from models.acoustic.speech_statistics import SpeechStatistics
from models.arrays import save_arrays
from models.confidence import model as confidence
from models.files import written_whole
from models.perceptron import Perceptron
from models.punctuation import model as punctuation
from models.punctuation.network import TextModel
from models.spelling import mishearing


def perceptron_of(scaler: Any, classifier: Any) -> Perceptron:
    """Converts scikit-learn's fitted StandardScaler and MLPClassifier, of three classes or more."""
    (first, second), (first_bias, second_bias) = classifier.coefs_, classifier.intercepts_
    first = first / scaler.scale_[:, None]
    layers = np.vstack([first, first_bias - scaler.mean_ @ first]), np.vstack([second, second_bias])
    return Perceptron(*(each.astype(np.float32) for each in layers))


def forest_of(classifier: Any) -> confidence.Forest:
    """Converts scikit-learn's fitted RandomForestClassifier."""
    trees = [each.tree_ for each in classifier.estimators_]
    feature = np.concatenate([tree.feature for tree in trees])
    exact = np.concatenate([tree.threshold for tree in trees])
    thresholds = exact.astype(np.float32)
    # Rounded down, a threshold splits single-precision features just as it did.
    thresholds = np.where(thresholds > exact, np.nextafter(thresholds, -np.inf), thresholds)
    shares = np.concatenate([tree.value[:, 0, 1] for tree in trees])
    to_right = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
    return confidence.Forest(
        roots=np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        feature=feature.astype(np.int8),
        value=np.where(feature < 0, shares, thresholds).astype(np.float32),
        to_right=to_right.clip(0).astype(np.int32),
    )


def save_confidence(model: confidence.ConfidenceModel, path: Path) -> None:
    spreads, rates = model.statistics.spreads, model.statistics.error_rates
    tables: dict[str, Collection[Any]] = {"pieces": spreads, "spreads": spreads.values()}
    tables |= {"words": rates, "error_rates": rates.values()}
    arrays = {name: np.array([*each]) for name, each in tables.items()} | {"probe": model.probe}
    for name, each in zip(confidence.FORESTS, (model.is_right, model.hides_stake), strict=True):
        arrays |= _prefixed(name, **each.forest._asdict(), calibration=np.array(each.calibration))
    save_arrays(path, confidence.FORMAT, arrays)


def save_punctuation(model: punctuation.Punctuation, path: Path) -> None:
    arrays = text_model_arrays(model.text_model)
    for name, tagger in ("before_word", model.before_word), ("in_silence", model.in_silence):
        arrays |= _prefixed(name, probe=tagger.probe, **tagger.perceptron._asdict())
    save_arrays(path, punctuation.FORMAT, arrays)


def text_model_arrays(model: TextModel) -> dict[str, np.ndarray]:
    arrays = {name: array.astype(np.float16) for name, array in model.network._asdict().items()}
    return arrays | {"words": np.frombuffer(" ".join(model.lexicon.words).encode(), np.uint8)}


def save_sound_kinds(model: sound_kinds.SoundClassifier, path: Path) -> None:
    save_arrays(path, sound_kinds.FORMAT, _prefixed("frames", **model.perceptron._asdict()))


def save_mishearing(model: mishearing.LetterConfusions, path: Path) -> None:
    save_arrays(path, mishearing.FORMAT, {"steps": model.steps, "letter_runs": model.letter_runs})


def save_speech_statistics(statistics: SpeechStatistics, path: Path) -> None:
    rounded = {name: [round(float(x), 3) for x in values] for name, values in vars(statistics).items()}
    with written_whole(path) as draft:
        draft.write_text(json.dumps({"format": 1, **rounded}) + "\n")


def _prefixed(prefix: str, **arrays: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{prefix}_{name}": array for name, array in arrays.items()}
