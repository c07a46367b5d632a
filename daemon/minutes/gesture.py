"""Turning a transcript on or off with no tablet: pause is held down, and then held down again."""

from daemon.room.visit import NEVER
from hw.device import Control

ANSWER_S = 10


class Gesture:
    """Each press still pauses or resumes, so the two leave the captions as they were."""

    def __init__(self) -> None:
        self._asked_at, self._presses = NEVER, 0

    def is_asking(self, now: float) -> bool:
        return now - self._asked_at < ANSWER_S and self._presses <= 1

    def is_completed_by(self, control: Control, now: float) -> bool:
        if control is not Control.LONG_PAUSE:
            self._presses += 1
            return False
        is_complete = self.is_asking(now)
        self._asked_at, self._presses = NEVER if is_complete else now, 0
        return is_complete
