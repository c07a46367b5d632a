"""Random changes of speed, pitch, room and microphone, so that no model learns the recording."""

import numpy as np
import soxr
from scipy.interpolate import make_interp_spline
from scipy.signal import butter, oaconvolve, sosfilt

from daemon.asr.frontend.features import MelStream
from daemon.asr.timing import RATE
from models.acoustic.shape import BANDS

MASKS, WIDEST_MASK = 2, 10  # in mel bands. Masks in time would teach the model to guess words


def varied_mels(sound: np.ndarray, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """`strength` scales the changes to the voice, which are unwanted when one voice is to be learned."""
    sound = soxr.resample(sound.astype(np.float32), RATE * (1 + strength * rng.uniform(-0.1, 0.1)), RATE)
    if rng.random() < 0.3:
        sound = oaconvolve(sound, _room_response(rng))[: len(sound)]
    if rng.random() < 0.15:
        sound = sosfilt(butter(8, rng.uniform(3400, 7000), fs=RATE, output="sos"), sound)
    noise = coloured_noise(len(sound), rng.uniform(0, 2), (80, 7900), rng)
    mels = MelStream().add(sound + noise * sound.std() * 10 ** (-rng.uniform(13, 40) / 20))
    tempo, tract = 1 + strength * rng.uniform([-0.1, -0.05], [0.15, 0.05])
    mels = _resampled(mels, np.arange(0, len(mels) - 1, tempo))
    mels = _resampled(mels.T, np.minimum(np.arange(BANDS) * tract, BANDS - 1)).T
    tone_db = np.interp(np.arange(BANDS), np.linspace(0, BANDS, 6), rng.normal(0, 3, 6))
    return (mels * 10 ** (tone_db / 10)).astype(np.float32)


def masked(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """SpecAugment (Park et al., 2019), in frequency alone."""
    kept = np.ones(BANDS, np.float32)
    for first in rng.integers(BANDS, size=MASKS):
        kept[first : first + rng.integers(WIDEST_MASK)] = 0
    return features * kept


def coloured_noise(
    length: int, tilt: float, band: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """Noise of unit power. A `tilt` of 0 is white, 1 pink and 2 brown."""
    size = 1 << length.bit_length()
    spectrum = np.fft.rfft(rng.standard_normal(size)) * np.arange(1, size // 2 + 2) ** (-tilt / 2)
    noise = sosfilt(butter(2, band, "bandpass", fs=RATE, output="sos"), np.fft.irfft(spectrum))[:length]
    return noise / noise.std()


def _room_response(rng: np.random.Generator) -> np.ndarray:
    """The direct sound, then a tail that is 3 to 20 dB weaker and dies away by 60 dB."""
    length = int(rng.uniform(0.15, 0.7) * RATE)
    tail = rng.standard_normal(length) * 10 ** np.linspace(0, -3, length)
    return np.concatenate(
        [[1], np.zeros(RATE // 400), tail / np.linalg.norm(tail) * 10 ** -rng.uniform(0.15, 1)]
    )


def _resampled(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    return make_interp_spline(np.arange(len(rows)), rows, k=1)(places)
