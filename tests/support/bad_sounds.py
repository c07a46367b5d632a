"""What a lapel gives when something is wrong with it, or with the room."""

import numpy as np
from scipy.signal import lfilter

from daemon.asr.timing import RATE


def white(seconds, size=0.25):
    return np.random.default_rng(0).normal(0, size, int(seconds * RATE)).clip(-1, 1)


def crackle(seconds):
    """Bursts of 10 ms, of any size."""
    rng, count = np.random.default_rng(1), seconds * 100
    sizes = (rng.random(count) < 0.25) * rng.uniform(0.2, 2, count) + 0.01
    return (white(seconds) * np.repeat(sizes, RATE // 100)).clip(-1, 1)


def muted(seconds):
    """With the switch's click at each end."""
    click = 0.8 * np.exp(-np.arange(400) / 60)
    return np.concatenate([click, np.zeros(seconds * RATE), -click])


def restless_room(seconds):
    """Traffic that comes and goes, and a clock."""
    times, noise = np.arange(seconds * RATE) / RATE, white(seconds, 1)
    traffic = lfilter([0.001], [1, -0.97], noise) * np.sin(np.pi * times / 8) ** 4
    return traffic + noise[::-1] * np.where(times % 1 < 0.004, 0.05, 0.001)
