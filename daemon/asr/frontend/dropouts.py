"""Notices a lapel that is muted or unmuted, or loses its radio link, in the middle of speech."""

import re

import numpy as np

from daemon.asr.timing import MEL_STEP
from daemon.protocol.recogniser import DEAD_DB

DEAD, LOUD = 2 * 10 ** (DEAD_DB / 20), 0.03  # from trough to peak
# Each letter is 10 ms of the lapel: Dead, Quiet, Loud, or "-" while the line is loud and may echo in it.
# A click is shorter than these, and speech or a noise gate fades for longer.
FALL, RISE, GENTLE_RISE = (
    re.compile("L{4}[Q-]?D{4}$"),
    re.compile("D{4}[Q-]?L{4}$"),
    re.compile("D{4}[^D]{5}$"),
)
REMEMBERED = 9
HISS = 100  # slices; a noise gate does not stay open for so long


class DropoutDetector:
    """Speech that springs from digital silence is a cut only if this lapel's pauses are not silent.

    Synthetic speech, and speech through a noise gate, start that way after every pause.
    """

    def __init__(self) -> None:
        self._slices, self._quiet_for = "", 0
        self._silence_is_a_fault = False

    def cuts_speech(self, window: np.ndarray) -> bool:
        """Takes the next whole window of (lapel, line) samples."""
        lapel, line = np.ptp(np.ascontiguousarray(window.T).reshape(2, -1, MEL_STEP), axis=2)
        letters = np.select([lapel < DEAD, line >= LOUD, lapel > LOUD], ["D", "-", "L"], "Q")
        return sum(map(self._cuts_at, letters.tolist())) > 0

    def skip(self) -> None:
        """The next window does not follow on from the last."""
        self._slices = ""

    def _cuts_at(self, letter: str) -> bool:
        self._slices = (self._slices + letter)[-REMEMBERED:]
        self._quiet_for = self._quiet_for + 1 if letter == "Q" else 0
        if FALL.search(self._slices) or (self._silence_is_a_fault and RISE.search(self._slices)):
            self._slices, self._silence_is_a_fault = self._slices[-4:], True
            return True
        if GENTLE_RISE.search(self._slices):
            self._silence_is_a_fault = False
        self._silence_is_a_fault |= self._quiet_for >= HISS
        return False
