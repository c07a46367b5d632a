"""Fits and averages the small perceptrons that several trainers use."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from models.perceptron import Perceptron
from tools.lab.train.export import perceptron_of

FOLDS = 5


def fit_perceptron(
    features: np.ndarray,
    labels: np.ndarray,
    *,
    units: int,
    decay: float,
    epochs: int,
    rate: float = 2e-3,
    seed: int = 0,
) -> Perceptron:
    scaler = StandardScaler().fit(features)
    classifier = MLPClassifier(
        (units,), alpha=decay, batch_size=256, learning_rate_init=rate, max_iter=epochs, random_state=seed
    )
    # Training is stopped early on purpose.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return perceptron_of(scaler, classifier.fit(scaler.transform(features), labels))


def fit_probe(
    states: np.ndarray, targets: np.ndarray, folds: Sequence[int], ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """A linear probe of the encoder's states, with its bias in the last row, and its held-out scores."""
    scaled = states / (scales := states.std(axis=0) + 1e-6)
    scores = cross_val_predict(Ridge(ridge), scaled, targets, cv=PredefinedSplit(folds))
    probe = Ridge(ridge).fit(scaled, targets)
    return np.concatenate([(probe.coef_ / scales).T, [probe.intercept_]], dtype=np.float32), scores


def mean_perceptron(members: Sequence[Perceptron]) -> Perceptron:
    """One wider perceptron, whose logits are the mean of theirs."""
    rows = [*(each.output[:-1] for each in members), sum(each.output[-1] for each in members)]
    return Perceptron(np.hstack([each.hidden for each in members]), np.vstack(rows) / len(members))
