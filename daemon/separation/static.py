"""Tells a radio microphone's static from speech: it is loud, and fills the whole band evenly."""

import numpy as np

from daemon.units import RATE, WINDOW

BAND = slice(200 * WINDOW // RATE, 4000 * WINDOW // RATE)
TAPER = np.minimum(1, 4 * np.hanning(WINDOW)).astype(np.float32)  # flat-topped, so that no crack hides
LOUD = 0.02  # -34 dB: a room's own noise stays well under this
FLAT = 0.3  # geometric over arithmetic mean of the spectrum: 0.56 for white noise, 0.4 for pink


def power_spectrum(window: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(window * TAPER)) ** 2 + 1e-12


def is_static(window: np.ndarray) -> bool:
    if float(window @ window) - float(window.sum()) ** 2 / WINDOW < LOUD**2 * WINDOW:
        return False
    power = power_spectrum(window)[BAND]
    return bool(np.exp(np.log(power).mean()) > FLAT * power.mean())
