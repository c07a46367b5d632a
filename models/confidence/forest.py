"""A random forest, run from plain arrays."""

from typing import Any, NamedTuple

import numpy as np


class Forest(NamedTuple):
    """The nodes of all its trees, each tree in depth-first order, so a node's left child follows it."""

    roots: np.ndarray
    feature: np.ndarray  # negative at a leaf
    value: np.ndarray  # the most that goes left, or at a leaf the share of the second class
    to_right: np.ndarray  # how much later the right child comes

    @classmethod
    def of(cls, classifier: Any) -> "Forest":
        """From a fitted scikit-learn forest."""
        trees = [each.tree_ for each in classifier.estimators_]
        feature = np.concatenate([tree.feature for tree in trees])
        exact = np.concatenate([tree.threshold for tree in trees])
        thresholds = exact.astype(np.float32)
        # Rounded down, a threshold parts single-precision features just as it did.
        thresholds = np.where(thresholds > exact, np.nextafter(thresholds, -np.inf), thresholds)
        shares = np.concatenate([tree.value[:, 0, 1] for tree in trees])
        to_right = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
        return cls(
            roots=np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
            feature=feature.astype(np.int8),
            value=np.where(feature < 0, shares, thresholds).astype(np.float32),
            to_right=to_right.clip(0).astype(np.int32),
        )

    def votes(self, features: np.ndarray) -> np.ndarray:
        """For each row, the trees' mean share of the second class."""
        features, rows = features.astype(np.float32), np.arange(len(features))[:, None]
        nodes = np.tile(self.roots, (len(features), 1))
        while (steps := self.to_right[nodes]).any():
            goes_left = features[rows, self.feature[nodes]] <= self.value[nodes]
            nodes += np.where(goes_left, steps > 0, steps)
        return self.value[nodes].mean(axis=1, dtype=np.float64)
