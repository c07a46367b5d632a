"""Watches the raw sound for static, dropouts, clipping and a missing line. It reads no clock."""

import re
from collections import deque

import numpy as np

from daemon.asr.frontend.activity import Activity
from daemon.asr.frontend.spectra import power_spectrum
from daemon.asr.frontend.stray_echo import StrayEcho
from daemon.asr.frontend.voice_activity import level_of
from daemon.asr.timing import MEL_STEP, RATE, WINDOW
from daemon.protocol.health import DEAD_DB, Caution, Fault

FULL_SCALE, CLIPPED_SHARE = 0.98, 0.05
CLIPPED_WINDOWS, CLIPPING_SPAN = 15, 100

BAND = slice(200 * WINDOW // RATE, 4000 * WINDOW // RATE)
STATIC_DB = -32  # a room's own noise stays well under this
FLAT = 0.3  # geometric over arithmetic mean of the spectrum: 0.56 for white noise, 0.4 for pink
STATIC_WINDOWS, STATIC_SPAN = 10, 18  # windows; a run of speech sounds can pass for static in 5
LULL, OVER = 3, 5  # clean windows in a row

DEAD, LOUD = 2 * 10 ** (DEAD_DB / 20), 0.03  # peak-to-peak amplitudes
# Each letter is 10 ms of the lapel: Dead, Quiet, Loud, or "-" while the line is loud and may echo in it.
# A click is shorter than these, and speech or a noise gate fades for longer.
FALL, RISE, GENTLE_RISE = (
    re.compile("L{4}[Q-]?D{4}$"),
    re.compile("D{4}[Q-]?L{4}$"),
    re.compile("D{4}[^D]{5}$"),
)
REMEMBERED = 9
HISS = 100  # steps of 10 ms; a noise gate does not stay open for so long


class StaticDetector:
    """Tells a radio microphone's static from speech: it is loud, fills the band evenly, and lasts."""

    def __init__(self) -> None:
        self._recent: deque[bool] = deque(maxlen=STATIC_SPAN)
        self._clean_for = OVER
        self.is_lasting = False

    @property
    def drowns_lapel(self) -> bool:
        """Whether to mute the lapel. This ends sooner than `is_lasting`, so the next word is not cut."""
        return self.is_lasting and self._clean_for < LULL

    def add(self, window: np.ndarray) -> bool:
        """Take the lapel's next window, and say whether it alone sounds like static."""
        is_static = level_of(window) > STATIC_DB and _flatness(power_spectrum(window)[BAND]) > FLAT
        self._recent.append(is_static)
        self._clean_for = 0 if is_static else self._clean_for + 1
        self.is_lasting = self._clean_for < OVER and (self.is_lasting or sum(self._recent) >= STATIC_WINDOWS)
        return is_static


def _flatness(power: np.ndarray) -> float:
    return float(np.exp(np.log(power).mean()) / power.mean())


class DropoutDetector:
    """Notices a lapel that is muted or unmuted, or loses its radio link, in the middle of speech.

    Speech that springs from digital silence is a cut only if this lapel's pauses are not silent.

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
        """Notes a break in the audio before the next window."""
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


class SignalMonitor:
    """For each window of raw (lapel, line) samples: `without_static`, then separation, then `lapel_fails`."""

    def __init__(self) -> None:
        self.dropouts = DropoutDetector()
        self._static, self._stray_echo = StaticDetector(), StrayEcho()
        self._clipped: deque[bool] = deque(maxlen=CLIPPING_SPAN)
        self._is_static = self._static_begins = False

    @property
    def fault(self) -> Fault | None:
        return Fault.STATIC if self._static.is_lasting else None

    @property
    def caution(self) -> Caution | None:
        if self._stray_echo.is_detected:
            return Caution.NO_LINE
        return Caution.CLIPPING if sum(self._clipped) >= CLIPPED_WINDOWS else None

    def without_static(self, window: np.ndarray) -> np.ndarray:
        """Silences a lapel that static drowns, or the thresholds and the canceller would learn from it."""
        had_static = self._static.is_lasting
        self._is_static = self._static.add(window[:, 0]) or self._static.is_lasting
        self._static_begins = self._static.is_lasting and not had_static
        return window * np.array([0, 1], np.float32) if self._static.drowns_lapel else window

    def lapel_fails(self, window: np.ndarray, activity: Activity) -> bool:
        """Whether static begins here, or a dropout cuts speech."""
        lapel, line = np.ascontiguousarray(window.T)
        voice = Activity.NONE if self._is_static else activity
        self._stray_echo.add(lapel, line, voice)
        self._clipped.append(Activity.NEAR in voice and _is_clipped(lapel))
        return self.dropouts.cuts_speech(window) or self._static_begins


def _is_clipped(window: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.abs(window) > FULL_SCALE) > CLIPPED_SHARE * WINDOW)
