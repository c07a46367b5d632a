"""Makes recordings, with their reference, out of short clips."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from daemon.asr.timing import MEL_STEP, RATE
from tools.cli.adaptation.augmentation import coloured_noise
from tools.lab.measure.yardstick import ReferenceWord, Staged

SPEECH_RMS = 0.05
FAINT_DB = 35  # under a clip's loudest moment


class Clip(NamedTuple):
    text: str
    sound: np.ndarray
    speaker: str = "doctor"


def trimmed(sound: np.ndarray) -> np.ndarray:
    """Removes the silence at both ends."""
    power = (sound[: len(sound) - len(sound) % MEL_STEP].reshape(-1, MEL_STEP) ** 2).mean(axis=1)
    audible = np.flatnonzero(power >= power.max() * 10 ** (-FAINT_DB / 10))
    return sound[audible[0] * MEL_STEP : (audible[-1] + 1) * MEL_STEP]


def at_speech_level(sound: np.ndarray) -> np.ndarray:
    return sound * SPEECH_RMS / (sound.std() + 1e-9)


def clips_of(recording: Path) -> Iterator[Clip]:
    """A clip for each row of the reference beside the recording."""
    staged = Staged.read(recording)
    for row in staged.words:
        yield Clip(row.text, staged.sound[round(row.start * RATE) : round(row.end * RATE)], row.speaker)


def in_turn(clips: Iterable[Clip], pause_s: float) -> Staged:
    """Joins clips on one channel, one after another."""
    sounds, rows, at = [np.zeros(RATE)], [], RATE
    for text, sound, speaker in clips:
        rows.append(ReferenceWord(round(at / RATE, 2), round((at + len(sound)) / RATE, 2), speaker, text))
        sounds.append(np.pad(sound, (0, int(pause_s * RATE))))
        at += len(sounds[-1])
    return Staged(np.concatenate(sounds), rows)


def on_lapel(mono: Staged, snr_db: float = 25) -> Staged:
    """Adds room noise to the lapel, and a line on which nobody speaks."""
    rng = np.random.default_rng(len(mono.sound))
    noise = coloured_noise(len(mono.sound), 1.0, (80, 7900), rng) * SPEECH_RMS * 10 ** (-snr_db / 20)
    hiss = rng.normal(0, SPEECH_RMS / 300, len(noise))
    return Staged(np.stack([mono.sound + noise, hiss], axis=1), mono.words)


def rub(rng: np.random.Generator) -> np.ndarray:
    """Cloth on the microphone, or now and then a knock: from as loud as speech to far louder."""
    times = np.arange(int(rng.uniform(0.25, 0.9) * RATE)) / RATE
    band = rng.uniform(40, 500), rng.uniform(2500, 7900)
    noise = coloured_noise(len(times), rng.uniform(0, 1.6), band, rng)
    if rng.random() < 0.25:
        ring = 2 * np.sin(2 * np.pi * rng.uniform(80, 600) * times)
        sound = (noise + ring) * np.exp(-times / rng.uniform(0.05, 0.15))
    else:
        crackle = np.exp(
            rng.uniform(0, 0.8) * np.interp(times, times[::300], rng.normal(size=len(times[::300])))
        )
        sound = noise * crackle * np.sin(np.pi * times / times[-1]).clip(0) ** rng.uniform(0.2, 1)
    return at_speech_level(sound) * 10 ** (rng.uniform(3, 16) / 20)
