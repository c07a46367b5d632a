"""Plays a clip on ALSA's default output, for the demo."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import alsaaudio
import numpy as np

PERIOD_FRAMES = 800


def start_playing(sound: np.ndarray, rate: int) -> bool:
    """Play mono `sound` in the background. False if this machine cannot."""
    try:
        with _stderr_muted():
            pcm = alsaaudio.PCM(
                rate=rate, channels=1, format=alsaaudio.PCM_FORMAT_S16_LE, periodsize=PERIOD_FRAMES
            )
    except alsaaudio.ALSAAudioError:
        return False
    samples = (np.clip(sound, -1, 1) * 32767).astype("<i2")

    def play() -> None:
        with suppress(alsaaudio.ALSAAudioError):  # the captions are the demo, and go on without sound
            for at in range(0, len(samples), PERIOD_FRAMES):
                pcm.write(samples[at : at + PERIOD_FRAMES].tobytes())

    threading.Thread(target=play, daemon=True).start()
    return True


@contextmanager
def _stderr_muted() -> Iterator[None]:
    """ALSA prints its own errors, which would clutter the captions."""
    sys.stderr.flush()
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
