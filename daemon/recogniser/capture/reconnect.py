"""Keeps capture going for as long as the box runs, by reopening cards that fail or change."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from daemon.recogniser.capture.inputs import LONGEST_WAIT_S, Inputs
from daemon.settings import CaptureSettings
from hw.errors import DeviceError

PATIENCE_S = 1.0
REMIND_EVERY_S = 0.24  # just under two of the inputs' waits


@dataclass(frozen=True)
class NoSound:
    reason: str  # one line for the technician, or "" while the card is lent


def reconnecting_blocks(
    wanted: Callable[[], CaptureSettings | None],
) -> Generator[np.ndarray | NoSound | None, None, None]:
    """Yields blocks for ever. After any break it yields None, and then only fresh sound.

    `wanted` is asked at every block. While it gives None the cards are free, for a technician's test.
    """
    trouble: NoSound | None = None
    is_broken, remind_at = False, 0.0
    with closing(_arrivals(wanted)) as arrivals:
        for each in arrivals:
            if isinstance(each, np.ndarray):
                if is_broken:
                    yield None
                is_broken, trouble, remind_at = False, None, 0.0
                yield each
                continue
            is_broken = True
            trouble = each or trouble
            if trouble and time.monotonic() >= remind_at:
                remind_at = time.monotonic() + REMIND_EVERY_S
                yield trouble


def _arrivals(
    wanted: Callable[[], CaptureSettings | None],
) -> Generator[np.ndarray | NoSound | None, None, None]:
    """Yields sound or a fault. None comes at each break, and after each wait until sound is back."""
    while True:
        capture = wanted()
        if capture is None or capture.clash():
            yield NoSound(capture.clash() if capture else "")
            time.sleep(LONGEST_WAIT_S)
            continue
        with closing(Inputs(capture, PATIENCE_S)) as inputs:
            while wanted() == capture:
                try:
                    yield from inputs.arrivals()
                except DeviceError as error:
                    yield NoSound(str(error))
                if not inputs.is_flowing:
                    yield None
        yield None
