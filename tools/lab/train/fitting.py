"""What several trainers share."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from models.perceptron import Perceptron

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
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # it is stopped early on purpose
        return Perceptron.of(scaler, classifier.fit(scaler.transform(features), labels))
