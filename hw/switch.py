"""A bouncing button or contact. It turns on at the first touch, and off only after it has come to rest."""

from math import inf

from hw.button import Button
from hw.device import Control, Report

SETTLE_S = 0.05


class Switch:
    """With no control for `off` it is a button, and then being found on is not a press."""

    def __init__(self, report: Report, on: Control, off: Control | None = None, on_level: int = 0) -> None:
        self._report, self._on, self._off, self._on_level = report, on, off, on_level
        self._button = Button(report, on)
        self._is_on: bool | None = None
        self._off_at = inf

    @property
    def settles_at(self) -> float:
        return min(self._off_at, self._button.long_at)

    def see(self, level: int, now: float) -> None:
        if level == self._on_level:
            self._off_at = inf
            self._turn(True, now)
        elif self._is_on:
            self._off_at = min(self._off_at, now + SETTLE_S)
        else:
            self._turn(False, now)

    def settle(self, now: float) -> None:
        """Call it after seeing every level up to `now`, so that a bounce read late is still a bounce."""
        if now >= self._off_at:
            self._off_at = inf
            self._turn(False, now)
        self._button.wait_until(now)

    def _turn(self, is_on: bool, now: float) -> None:
        was_on, self._is_on = self._is_on, is_on
        if is_on == was_on:
            return
        if self._off:
            self._report(self._on if is_on else self._off)
        elif not is_on:
            self._button.release()
        elif was_on is not None:
            self._button.press(now)
