"""Plays a clip on ALSA's default output, for the demo."""

import threading
from contextlib import suppress

import alsaaudio
import numpy as np

from hw.errors import library_chatter_muted

PERIOD_FRAMES = 800


def start_playing(sound: np.ndarray, rate: int) -> bool:
    """Play mono `sound` in the background. False if this machine cannot."""
    try:
        with library_chatter_muted():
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
