"""Keeps one of luma's displays showing the status, however it is connected."""

from types import SimpleNamespace

import luma.core.device

from hw.panel.status_picture import SHIFT_EVERY_S, draw_status, is_resting
from hw.views import Status

IDLE_CONTRAST = 1  # some panels go out at 0

# luma gives every display an exit hook that cannot be taken back. It would keep each one that was ever
# opened, or failed to open, in memory with its last picture, and at exit write to buses long since closed.
luma.core.device.atexit = SimpleNamespace(register=lambda hook: None)


class Panel:
    def __init__(self, device: luma.core.device.device, brightness: float) -> None:
        self._device = device
        self._full_contrast = round(255 * brightness)
        self._contrast: int | None = None
        self._drawn: tuple[Status, float] | None = None

    def show(self, status: Status, now: float) -> float:
        """Returns the seconds until the picture is due to move."""
        contrast = IDLE_CONTRAST if status.is_idle else self._full_contrast
        if contrast != self._contrast:
            self._device.contrast(contrast)
            self._contrast = contrast
        if is_resting(status):
            status = Status(status.mode, is_idle=True)  # so that the room's noise draws nothing
        step, into_step_s = divmod(now, SHIFT_EVERY_S)
        if (status, step) != self._drawn:
            draw_status(self._device, status, now)
            self._drawn = status, step
        return SHIFT_EVERY_S - into_step_s
