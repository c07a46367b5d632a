"""Notices clear speech that gives no words, so that the patient does not take it for silence."""

from collections import deque
from collections.abc import Sequence

from daemon.events import Unclear
from daemon.speech_rate import Timed

FEWEST_SYLLABLES = 3
LONGEST_GAP_S = 0.6  # between two syllables of one stretch
REACH_S = 0.4  # a word accounts for the syllables that end this soon after it


class UnclearSpeech:
    """For one record."""

    def __init__(self) -> None:
        self._syllables: deque[float] = deque()  # when each ended
        self._stretch: list[float] = []  # the latest that no word accounts for

    def hear(self, syllables: int, now: float) -> None:
        self._syllables += [now] * syllables

    def mark_before(self, time: float, sounds: Sequence[Timed], now: float) -> list[Unclear]:
        """No more words will come for the speech before `time`. `sounds` include hesitations."""
        marks = []
        while self._syllables and self._syllables[0] < time:
            at = self._syllables.popleft()
            if any(sound.start <= at <= sound.end + REACH_S for sound in sounds):
                self._stretch = []
                continue
            if 0 < len(self._stretch) < FEWEST_SYLLABLES and at - self._stretch[-1] > LONGEST_GAP_S:
                self._stretch = []
            self._stretch.append(at)
            if len(self._stretch) == FEWEST_SYLLABLES:
                marks = [Unclear(self._stretch[0], now)]
        return marks
