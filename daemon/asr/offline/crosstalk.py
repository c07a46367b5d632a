"""Measures the crosstalk and the time offset between two channels, by correlating their level envelopes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from daemon.asr.timing import MEL_S, MEL_STEP, RATE
from daemon.protocol.health import SILENCE_DB

SPAN = 2 * MEL_STEP
SPEECH_BAND = slice(4, 80)  # 200 Hz to 4 kHz
STRETCH, STRETCHES = 30 * RATE, 20  # the first ten minutes that are not silent are enough
OVER_NOISE_DB, UNDER_LOUD_DB = 12, 15
SLOPE = 3  # steps over which a rise or fall is taken
HALF_SECOND, LONGEST_DELAY, LONGEST_OFFSET = 50, 80, 12_000  # steps
FEWEST_STEPS = 40  # the least speech from which a leak is estimated
CORRELATED, CORRELATED_SIGMAS = 0.15, 7.0  # a correlation of slopes that two different voices do not reach
OFFSET_SIGMAS = 9.0
APART_DB = 8  # how much the balance of the channels must change with the speaker


@dataclass(frozen=True)
class Leak:
    """One person's voice, in the other's channel."""

    gain_db: float
    delay_s: float


@dataclass(frozen=True)
class Crosstalk:
    into_doctors: Leak | None = None
    into_patients: Leak | None = None
    is_one_sound: bool = False  # the channels hear everyone alike, as a stereo microphone on a desk does

    @classmethod
    def of(cls, levels: np.ndarray) -> "Crosstalk":
        """`levels` come from `level_envelopes`."""
        if len(levels) <= LONGEST_DELAY + HALF_SECOND:
            return cls()
        doctors, patients = levels.T
        is_loud = _is_loud(doctors), _is_loud(patients)
        balance = _smoothed(doctors) - _smoothed(patients)
        low, high = _two_clusters(balance[is_loud[0] | is_loud[1]])
        favours_doctor = balance > ((low + high) / 2 if high - low >= APART_DB else 0)
        leaks = (
            _leak(patients, doctors, is_loud[1] & ~favours_doctor),
            _leak(doctors, patients, is_loud[0] & favours_doctor),
        )
        is_at_once = any(leak and leak.delay_s <= MEL_S for leak in leaks)
        return cls(*leaks, is_at_once and high - low < APART_DB and abs(high + low) < APART_DB)


def level_envelopes(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Decibels for each step and channel, of the first stretches in which anything is heard."""
    stretches = (_levels(each) for each in regrouped(blocks, STRETCH) if len(each) >= SPAN)
    heard = (each for each in stretches if any(_is_loud(channel).any() for channel in each.T))
    return np.concatenate([np.zeros((0, 2), np.float32), *islice(heard, STRETCHES)])


def while_both_record(levels: np.ndarray) -> np.ndarray:
    """The part of `levels` in which both recorders were running."""
    both = np.flatnonzero((levels > SILENCE_DB + 1).all(axis=1))
    return levels[both[0] : both[-1]] if len(both) else levels


def offset_of(levels: np.ndarray) -> float | None:
    """Seconds by which the same sounds come later in the patient's channel, or None if they share none."""
    if len(levels) <= LONGEST_DELAY + HALF_SECOND:
        return None
    size, reach = 2 * len(levels), min(LONGEST_OFFSET, len(levels) - 1)
    doctors, patients = (np.fft.rfft(_slopes(channel), size) for channel in levels.T)
    lags = np.arange(-reach, reach + 1)
    correlation = np.fft.irfft(patients * doctors.conj(), size)[lags]
    best = int(correlation.argmax())
    # Chance correlation is greatest where the two overlap most.
    return (
        float(lags[best] * MEL_S) if correlation[best] > OFFSET_SIGMAS * _spread(correlation, best) else None
    )


def regrouped(blocks: Iterable[np.ndarray], length: int) -> Iterator[np.ndarray]:
    """The same samples, `length` at a time. The last block may be short."""
    waiting: list[np.ndarray] = []
    count = 0
    for block in blocks:
        waiting.append(block)
        count += len(block)
        if count >= length:
            *whole, rest = np.split(np.concatenate(waiting), range(length, count + 1, length))
            yield from whole
            waiting, count = [rest], len(rest)
    if count:
        yield np.concatenate(waiting)


def _levels(sound: np.ndarray) -> np.ndarray:
    padded = np.pad(sound, ((0, MEL_STEP), (0, 0)), "reflect")
    spans = np.lib.stride_tricks.sliding_window_view(padded, SPAN, axis=0)[::MEL_STEP]
    spectra = np.fft.rfft(spans * np.hanning(SPAN).astype(np.float32))[..., SPEECH_BAND]
    power = (np.abs(spectra) ** 2).sum(axis=-1) / MEL_STEP**2
    return 10 * np.log10(power + 10 ** (SILENCE_DB / 10))


def _is_loud(levels: np.ndarray) -> np.ndarray:
    noise, loud = np.percentile(levels, [5, 99])
    return levels > max(noise + OVER_NOISE_DB, loud - UNDER_LOUD_DB)


def _smoothed(levels: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.convolve(10 ** (levels / 10), np.ones(2 * HALF_SECOND), "same"))


def _slopes(levels: np.ndarray) -> np.ndarray:
    """The rises and falls in level, clipped so that a slammed door or a mute cannot outweigh speech."""
    return np.pad(levels[SLOPE:] - levels[:-SLOPE], (SLOPE, 0)).clip(-12, 12)


def _spread(correlation: np.ndarray, at: int) -> float:
    return float(correlation[max(0, at - 1000) : at + 1000].std()) + 1e-9


def _two_clusters(values: np.ndarray) -> tuple[float, float]:
    """The medians of the lower and the upper. A few wild values, as from a mute, do not make a cluster."""
    if len(values) < FEWEST_STEPS:
        return 0.0, 0.0
    ordered = np.sort(values)
    splits = (np.split(ordered, [len(ordered) * share // 40]) for share in range(1, 40))
    low, high = min(splits, key=lambda parts: sum(np.abs(each - np.median(each)).sum() for each in parts))
    return float(np.median(low)), float(np.median(high))


def _leak(source: np.ndarray, other: np.ndarray, is_speaking: np.ndarray) -> Leak | None:
    """The leak, if `other` follows `source` at any one delay while the source's owner speaks."""
    steps = np.flatnonzero(is_speaking[:-LONGEST_DELAY])
    if len(steps) < FEWEST_STEPS:
        return None
    said, heard = _slopes(source)[steps], _slopes(other)
    said -= said.mean()
    correlation = [
        said @ (later := heard[steps + delay]) / (np.linalg.norm(said) * np.linalg.norm(later) + 1e-9)
        for delay in range(LONGEST_DELAY)
    ]
    delay = int(np.argmax(correlation))
    if correlation[delay] < max(CORRELATED, min(0.5, CORRELATED_SIGMAS / np.sqrt(len(steps)))):
        return None
    return Leak(float(np.median(other[steps + delay] - source[steps])), delay * MEL_S)
