"""Notices a lapel that is muted or unmuted, or loses its radio link, in the middle of speech."""

import re

import numpy as np

from daemon.link import DEAD_DB
from daemon.units import MEL_STEP

DEAD, LOUD = 2 * 10 ** (DEAD_DB / 20), 0.03  # from trough to peak
# In slices of 10 ms. A click is shorter, and speech or a noise gate fades for longer.
CUT = re.compile("L{4}-?D{4}|D{4}-?L{4}")
REMEMBERED = 8


class Dropouts:
    def __init__(self) -> None:
        self._slices = ""

    def cuts_speech(self, sound: np.ndarray) -> bool:
        """Takes (lapel, line) samples. While the line is loud, the lapel's sound may be only its echo."""
        lapel, line = np.ptp(sound[: len(sound) - len(sound) % MEL_STEP].T.reshape(2, -1, MEL_STEP), axis=2)
        self._slices += "".join(
            np.where(lapel < DEAD, "D", np.where((lapel > LOUD) & (line < LOUD), "L", "-"))
        )
        is_cut = CUT.search(self._slices) is not None
        self._slices = "" if is_cut else self._slices[-REMEMBERED:]
        return is_cut
