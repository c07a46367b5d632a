"""What a button's presses mean: some say one thing when tapped, and another when held down."""

from math import inf

from hw.device import LONG_PAUSE_S, LONG_PRESS_S, Control, Report

LONG_PRESSES = {
    Control.PAUSE: Control.LONG_PAUSE,
    Control.NEW_VISIT: Control.NEXT_PROFILE,
    Control.HOLD: Control.IGNORE_LINE,
}
ON_RELEASE = {Control.HOLD}  # or it would send the very text that a long press is to withdraw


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
