"""One recogniser on one recording, in a process of its own. Whatever this imports counts as its memory."""

import json
import multiprocessing
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from tools.lab.benchmark.clock import Clock, Shown

Caption = Callable[[Path, Clock], list[Shown]]
Answer = TypeVar("Answer")


class NoResultError(Exception):
    """The message is one line, for the table."""


class Cost(NamedTuple):
    processor_s: float
    peak_gb: float


def in_new_process(work: Callable[[], Answer]) -> Answer:
    """Do `work` in a new process, so that it inherits no memory and its crash loses no other result."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        outcome = process.submit(work)
        if error := outcome.exception():
            raise NoResultError(str(error).strip().partition("\n")[0] or type(error).__name__) from error
        return outcome.result()


def run_trial(caption: Caption, wav: Path, events: Path) -> Cost:
    return in_new_process(partial(_trial, caption, wav, events))


def _trial(caption: Caption, wav: Path, events: Path) -> Cost:
    clock = Clock()
    words = caption(wav, clock)
    events.write_text("".join(json.dumps(word._asdict()) + "\n" for word in words))
    # getrusage's peak would include the parent's, which survives exec.
    [peak_kib] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Cost(clock.processor_s, int(peak_kib) * 1024 / 1e9)
