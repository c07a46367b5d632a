"""Buttons and contacts: debouncing, and what a tap and a long press mean."""

from math import inf

from hw.device import LONG_PAUSE_S, LONG_PRESS_S, Control, Report

LONG_PRESSES = {
    Control.PAUSE: Control.LONG_PAUSE,
    Control.NEW_VISIT: Control.NEXT_PROFILE,
    Control.HOLD: Control.IGNORE_LINE,
}
ON_RELEASE = {Control.HOLD}  # acting on the press would send the text that a long press is to withdraw

SETTLE_S = 0.05


class Button:
    def __init__(self, report: Report, control: Control) -> None:
        self._report, self._control = report, control
        self.long_at = inf

    def press(self, now: float) -> None:
        if self._control in LONG_PRESSES:
            self.long_at = now + (LONG_PAUSE_S if self._control is Control.PAUSE else LONG_PRESS_S)
        if self._control not in ON_RELEASE:
            self._report(self._control)

    def release(self) -> None:
        was_tap, self.long_at = self.long_at < inf, inf
        if was_tap and self._control in ON_RELEASE:
            self._report(self._control)

    def wait_until(self, now: float) -> None:
        if now >= self.long_at:
            self.long_at = inf
            self._report(LONG_PRESSES[self._control])


class Switch:
    """A debounced contact. With no `off` control it is a button, and starting closed is not a press."""

    def __init__(self, report: Report, on: Control, off: Control | None = None, active: int = 0) -> None:
        self._report, self._on, self._off, self._active_level = report, on, off, active
        self._button = Button(report, on)
        self._is_on: bool | None = None
        self._off_at = inf

    @property
    def settles_at(self) -> float:
        return min(self._off_at, self._button.long_at)

    def on_level(self, level: int, now: float) -> None:
        if level == self._active_level:
            self._off_at = inf
            self._turn(True, now)
        elif self._is_on:
            self._off_at = min(self._off_at, now + SETTLE_S)
        else:
            self._turn(False, now)

    def settle(self, now: float) -> None:
        """Call this after giving every level up to `now`, so that a bounce read late is still a bounce."""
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
