"""Detects a disconnected line input: the patient's voice is in the lapel while the line is silent.

The line alone cannot tell: a pulled cable looks like a patient who listens. So while the line works, this
learns how the loudspeaker's sound differs from the doctor's (a linear discriminant of band levels).
"""

from collections import deque

import numpy as np

from daemon.asr.frontend.activity import Activity
from daemon.asr.frontend.spectra import power_spectrum
from daemon.asr.frontend.voice_activity import LevelHistogram, level_of

BAND_EDGES = np.unique(np.geomspace(7, 700, 36).round().astype(int))  # in bins of 10 Hz
# Spans are in windows.
FEWEST_EXAMPLES, MOST_EXAMPLES = 50, 400
SPEECH_SWELL_DB, FAINTEST_LINE_DB, SWELL_SPAN = 12, -50, 10  # hiss and hum do not swell
ECHO_SPAN = 10
CALL_OVER = 1200  # with no sign of the patient for so long, the next speaker may be someone else
RIDGE = 0.1  # added to each band's variance, since there may be few examples
CUSUM_DRIFT, CUSUM_ALARM = 0.3, 12.0


class StrayEcho:
    def __init__(self) -> None:
        self._lapel_levels = LevelHistogram()
        self._line_levels: deque[float] = deque(maxlen=SWELL_SPAN)
        self._line_quiet_for = self._no_patient_for = CALL_OVER
        self._patient: deque[np.ndarray] = deque(maxlen=MOST_EXAMPLES)
        self._doctor: deque[np.ndarray] = deque(maxlen=MOST_EXAMPLES)
        # These count as the doctor's only once the line speaks again, which proves it was connected.
        self._unproven: deque[np.ndarray] = deque(maxlen=MOST_EXAMPLES // 2)
        self._discriminant: tuple[np.ndarray, np.ndarray] | None = None
        self._cusum = 0.0
        self.is_detected = False

    def add(self, lapel: np.ndarray, line: np.ndarray, activity: Activity) -> None:
        self._follow_line(level_of(line))
        level = level_of(lapel)
        self._lapel_levels.add(np.array([level]))
        if not activity or level < self._lapel_levels.threshold:
            return
        if self._line_quiet_for < ECHO_SPAN:
            if activity is Activity.FAR:
                self._patient.append(_spectral_shape(lapel))
        elif Activity.NEAR in activity:
            self._unproven.append(_spectral_shape(lapel))
            if min(len(self._patient), len(self._doctor)) >= FEWEST_EXAMPLES:
                self._accumulate(self._unproven[-1])

    def _follow_line(self, level: float) -> None:
        self._line_levels.append(level)
        self._line_quiet_for += 1
        self._no_patient_for += 1
        if level > max(FAINTEST_LINE_DB, min(self._line_levels) + SPEECH_SWELL_DB):
            if not self.is_detected:
                self._doctor += self._unproven
            self._unproven.clear()
            self._line_quiet_for = self._no_patient_for = 0
            self._discriminant, self._cusum, self.is_detected = None, 0.0, False
        elif self._no_patient_for == CALL_OVER:
            self._patient.clear()
            self._unproven.clear()
            self.is_detected = False

    def _accumulate(self, shape: np.ndarray) -> None:
        """A CUSUM test, which the patient's voice raises and the doctor's lowers."""
        self._discriminant = self._discriminant or _discriminant(self._doctor, self._patient)
        middle, weights = self._discriminant
        log_ratio = min(max(float((shape - middle) @ weights), -1), 1)
        self._cusum = min(max(self._cusum + log_ratio - CUSUM_DRIFT, 0), CUSUM_ALARM)
        if self._cusum == CUSUM_ALARM:
            self._no_patient_for, self.is_detected = 0, True


def _spectral_shape(window: np.ndarray) -> np.ndarray:
    """The spectrum's shape, whatever its level."""
    bands = np.log(np.add.reduceat(power_spectrum(window), BAND_EDGES)[:-1])
    return bands - bands.mean()


def _discriminant(doctor: deque[np.ndarray], patient: deque[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A middle and weights, such that (colour - middle) @ weights is a log-likelihood ratio."""
    doctors, patients = np.array(doctor), np.array(patient)
    spread = np.cov(doctors.T) + np.cov(patients.T) + RIDGE * np.eye(doctors.shape[1])
    one, other = doctors.mean(axis=0), patients.mean(axis=0)
    return (one + other) / 2, np.linalg.solve(spread, other - one)
