"""The yardstick's scenes, and harder trials made from them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from daemon.asr.timing import RATE
from tools.lab.measure.yardstick import ReferenceWord, Staged

LONGEST_GAP_S = 0.2


def with_lapel_gain(staged: Staged, decibels: float) -> Staged:
    return Staged(staged.sound * [10 ** (decibels / 20), 1], staged.words)


def noises(seconds_each: float) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    times = np.arange(int(seconds_each * RATE)) / RATE
    room = rng.normal(0, 0.002, len(times))
    hum = sum(0.05 / n * np.sin(2 * np.pi * 60 * n * times + n) for n in range(1, 30))
    knocks, moment = room.copy(), times[: RATE // 2]
    for start in rng.integers(RATE // 2, len(times) - len(moment), int(seconds_each)):
        ring = np.sin(2 * np.pi * rng.uniform(90, 900) * moment) * np.exp(-moment / rng.uniform(0.01, 0.08))
        crack = rng.standard_normal(len(moment)) * np.exp(-moment / rng.uniform(0.001, 0.02))
        knocks[start : start + len(moment)] += rng.uniform(0.05, 0.4) * (ring + crack / 2)
    return {"zeros": 0 * room, "hiss": 15 * room, "hum": room + hum, "knocks": knocks}


def after_noise(staged: Staged, seconds: float = 600) -> Staged:
    """Zeros, hiss, hum and knocks come first, a quarter of the time each."""
    lapel = np.concatenate(list(noises(seconds / 4).values()))
    return Staged(np.stack([lapel, 0 * lapel], axis=1), []).then(staged)


def without_pauses(staged: Staged) -> Staged:
    """The doctor alone, with every gap between words cut to LONGEST_GAP_S."""
    pieces: list[np.ndarray] = []
    words: list[ReferenceWord] = []
    taken_to, removed = 0.0, 0.0
    for word in (word for word in staged.words if word.speaker == "doctor"):
        start = max(taken_to, word.start - LONGEST_GAP_S / 2)
        removed += start - taken_to
        taken_to = max(start, word.end + LONGEST_GAP_S / 2)
        pieces.append(staged.sound[round(start * RATE) : round(taken_to * RATE)])
        words.append(word.later(-removed))
    return Staged(np.concatenate(pieces) * [1, 0], words)


# A trial is the scene to stage, and what to do to it.
TRIALS: dict[str, tuple[str, Callable[[Staged], Staged]]] = {
    **{scene: (scene, lambda staged: staged) for scene in ("office", "hard", "listening")},
    "quiet": ("office", partial(with_lapel_gain, decibels=-20)),
    "loud": ("office", partial(with_lapel_gain, decibels=10)),
    "after-noise": ("office", after_noise),
    "no-pause": ("office", without_pauses),
}
