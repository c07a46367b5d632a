import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from daemon.asr.confidence.features import Features
from daemon.asr.decoder.hypothesis import WordHypothesis
from models.confidence.model import ConfidenceModel
from tools.lab.train.confidence import ConfidenceExample, learn, learn_word_statistics
from tools.lab.train.export import forest_of, save_confidence


@pytest.mark.parametrize("seed", range(3))
def test_plain_arrays_vote_as_scikit_learn_does(seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(600, 5)).round(seed + 1)  # rounded, so that many lie on a threshold's edge
    labels = features[:, 0] * features[:, 1] > rng.normal(size=600)
    fitted = RandomForestClassifier(20, random_state=seed).fit(features[:400], labels[:400])
    assert forest_of(fitted).votes(features) == pytest.approx(fitted.predict_proba(features)[:, 1], abs=1e-6)


def test_a_p_value_is_against_the_piece_s_own_spread():
    rng = np.random.default_rng(0)
    firm, faint = (
        [("w", [(piece, p)], True) for p in rng.uniform(*span, 200)] for piece, span in SPANS.items()
    )
    statistics = learn_word_statistics(firm + faint)
    assert statistics.p_value([("firm", 0.6)]) < 0.01 < 0.3 < statistics.p_value([("faint", 0.6)])
    assert statistics.p_value([("faint", 0.6), ("firm", 0.6)]) == statistics.p_value([("firm", 0.6)])


SPANS = {"firm": (0.99, 0.999), "faint": (0.4, 0.8)}


def test_a_learned_model_is_calibrated_and_survives_its_file(tmp_path):
    rng = np.random.default_rng(0)

    def visit():
        rows = rng.normal(size=(500, len(Features._fields)))
        word = WordHypothesis("w", 0, 0, 0.5, pieces=(("w", rng.random()),))
        return [
            ConfidenceExample(
                word, Features(*row), rng.normal(size=4), rng.logistic() < 2 + 2 * row[0], row[1] > 1
            )
            for row in rows
        ]

    save_confidence(learn([visit() for _ in range(5)], trees=20), tmp_path / "model.npz")
    model, unseen = ConfidenceModel.load(tmp_path / "model.npz"), visit() + visit()
    rated = model.is_right.chances(np.array([each.features for each in unseen]))
    is_right = np.array([each.is_right for each in unseen])
    for half in rated < np.median(rated), rated >= np.median(rated):
        assert rated[half].mean() == pytest.approx(is_right[half].mean(), abs=0.06)
    assert rated[is_right].mean() > rated[~is_right].mean() + 0.2
    hidden = model.hides_stake.chances(np.array([each.features for each in unseen])) > 0.5
    assert np.mean(hidden == [each.hides_stake for each in unseen]) > 0.95


def test_the_shipped_forest_has_500_trees_over_today_s_features():
    forest = ConfidenceModel.load().is_right.forest
    assert len(forest.roots) == 500
    assert set(forest.feature[forest.feature >= 0]) == set(range(len(Features._fields)))
