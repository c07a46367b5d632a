"""The one rule by which every recogniser's delay is measured."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple


class Shown(NamedTuple):
    text: str
    start: float
    end: float
    shown: float
    doubtful: bool = False
    type: str = "word"


@dataclass
class Clock:
    """A core with nothing else to do, on which sound arrives as it is spoken.

    It counts processor time, so a busy machine does not make it late.
    """

    now: float = 0.0  # in seconds of the recording
    processor_s: float = 0.0

    def work(self, heard_by: float, seconds: float) -> None:
        """A step starts once its sound has arrived, and the step before it is done."""
        self.now = max(self.now, heard_by) + seconds
        self.processor_s += seconds

    @contextmanager
    def step(self, heard_by: float) -> Iterator[None]:
        began = time.process_time()
        yield
        self.work(heard_by, time.process_time() - began)
