"""Two ways to weigh a mixture's components, given what each gave to each word of held-out text.

`probabilities` has a row a component, and a column a word.
"""

import numpy as np

FLOOR = 1e-12  # keeps a word that no component knows from making every mixture infinitely bad
SETTLED = 1e-4  # the change of a weight at which EM stops
HALVINGS = 12


def perplexity(probabilities: np.ndarray) -> float:
    return float(np.exp(-np.log(probabilities + FLOOR).mean()))


def by_em(probabilities: np.ndarray) -> np.ndarray:
    """Give each component its mean responsibility for the words, until nothing changes."""
    weights = np.full(len(probabilities), 1 / len(probabilities))
    while True:
        before, weights = weights, weights * (probabilities @ (1 / (weights @ probabilities + FLOOR)))
        weights /= weights.sum()
        if abs(weights - before).max() < SETTLED:
            return weights


def by_forward_selection(probabilities: np.ndarray) -> np.ndarray:
    """Start from the best component, and keep joining the one that helps most, a pair at a time."""
    alone = np.eye(len(probabilities))
    left = sorted(range(len(alone)), key=lambda n: perplexity(probabilities[n]))
    weights = alone[left.pop(0)]
    while left:
        mixed, joined = weights @ probabilities, {}
        for n in left:
            share = best_share(mixed, probabilities[n])
            joined[n] = (1 - share) * weights + share * alone[n]
        best = min(left, key=lambda n: perplexity(joined[n] @ probabilities))
        weights = joined[best]
        left.remove(best)
    return weights


def best_share(old: np.ndarray, new: np.ndarray) -> float:
    """The weight of `new` in its best mixture with `old`. The likelihood is concave, so bisect its slope."""
    gain, low, high = new - old, 0.0, 1.0
    for _ in range(HALVINGS):
        share = (low + high) / 2
        low, high = (share, high) if (gain / (old + share * gain + FLOOR)).sum() > 0 else (low, share)
    return (low + high) / 2
