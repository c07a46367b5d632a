import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from tools.lab.train.export import perceptron_of
from tools.lab.train.fitting import mean_perceptron

FEATURES = np.random.default_rng(0).normal(3, [1, 10, 0.1], (200, 3))
SCALER = StandardScaler().fit(FEATURES)


def fitted(seed):
    scaled = SCALER.transform(FEATURES)
    return MLPClassifier((5,), random_state=seed).partial_fit(scaled, scaled.argmax(axis=1), classes=range(3))


def test_plain_arrays_classify_as_scikit_learn_does():
    expected = fitted(0).predict_proba(SCALER.transform(FEATURES))
    assert np.exp(perceptron_of(SCALER, fitted(0)).log_probs(FEATURES)) == pytest.approx(expected, abs=1e-4)


def test_a_mean_of_perceptrons_has_the_mean_of_their_logits():
    members = [perceptron_of(SCALER, fitted(seed)) for seed in range(3)]
    expected = log_softmax(np.mean([each.log_probs(FEATURES) for each in members], axis=0), axis=1)
    assert mean_perceptron(members).log_probs(FEATURES) == pytest.approx(expected, abs=1e-4)
