"""How fast the doctor speaks, as the light and the display tell it."""

from daemon.room.settings import Pace
from hw.views import Signal

BY_SPEED = (Signal.QUIET, Signal.EASY, Signal.BRISK, Signal.TOO_FAST)
SILENCE_S = 1.5  # with no new rate
# Against flicker, the light steps down only this far under a limit, and after this long in a colour.
MARGIN, STEADY_S = 10, 1.0
READING_S = 60 / 150  # for each word


class RateLight:
    def __init__(self, limits: Pace) -> None:
        self._limits = limits.amber_above, limits.red_above
        self._rate, self._rated_at = 0, float("-inf")
        self._step, self._stepped_at = 0, float("-inf")

    def hear(self, words_a_minute: int, now: float) -> None:
        self._rate, self._rated_at = words_a_minute, now

    def words_a_minute(self, now: float) -> int | None:
        return self._rate if now - self._rated_at < SILENCE_S else None

    def signal(self, now: float) -> Signal:
        rate = self.words_a_minute(now)
        least, most = (0, 0) if rate is None else (self._step_for(rate), self._step_for(rate + MARGIN))
        if least > self._step:
            self._step, self._stepped_at = least, now
        elif most < self._step and now - self._stepped_at >= STEADY_S:
            self._step, self._stepped_at = most, now
        return BY_SPEED[self._step]

    def _step_for(self, rate: int) -> int:
        return 1 + sum(rate > limit for limit in self._limits)


class Reader:
    """Someone who reads every word, at 150 a minute."""

    def __init__(self) -> None:
        self._done_at = float("-inf")

    def give(self, words: int, now: float) -> None:
        self._done_at = max(self._done_at, now) + words * READING_S

    def behind_s(self, now: float) -> float:
        return max(0.0, self._done_at - now)
