"""The paper's rule (Zhao, 3.1): the patient if the line is loud, or else the doctor if the lapel is.

It drops whatever the doctor says over the patient, and takes a loudspeaker's late echo for the doctor.
"""

import numpy as np

from daemon.separation.levels import WORST_LINE_NOISE_DB, VoiceMeter
from daemon.separation.speakers import Speaker, Window

CROSSTALK_DB = 35  # a line this far under the lapel holds only what the card leaks between its inputs


class EnergyRule:
    lag = 0

    def __init__(self) -> None:
        self._lapel, self._line = VoiceMeter(), VoiceMeter(WORST_LINE_NOISE_DB)

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> Window:
        doctor, patient = self._lapel.hears_voice(lapel), self._line.hears_voice(line)
        if patient and self._line.level > self._lapel.level - CROSSTALK_DB:
            return Window(Speaker.PATIENT, np.zeros_like(lapel))
        return Window(Speaker.DOCTOR if doctor else Speaker.PAUSE, lapel)
