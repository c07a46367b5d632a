"""Updates a device only when the daemon would, so that a wrong `Wait` fails a test."""

import select
import time

from luma.core.device import dummy

from hw.panel.status_picture import draw_status

PATIENCE_S = 15


def drive(device, view, until):
    """Returns how many updates it took."""
    deadline, due, updates = time.monotonic() + PATIENCE_S, 0.0, 0
    readable = ()
    while not (updates and until()):
        assert time.monotonic() < deadline
        if select.select(readable, [], [], min(max(due - time.monotonic(), 0), 0.01))[0]:
            due = 0.0
        if time.monotonic() >= due:
            wait = device.update(view)
            due, readable, updates = time.monotonic() + wait.seconds, wait.readable, updates + 1
    return updates


def drive_for(device, view, seconds):
    end = time.monotonic() + seconds
    return drive(device, view, lambda: time.monotonic() > end)


def lumas_picture(status, size=(128, 64), now_s=0.0, rotate=0):
    device = dummy(*size, rotate=rotate, mode="1")
    draw_status(device, status, now_s)
    return device.image


def same_pixels(one, other):
    return (one.size, one.tobytes()) == (other.size, other.tobytes())
