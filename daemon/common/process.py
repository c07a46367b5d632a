"""This process: keeping speech out of its core dumps and tracebacks, its memory, and its signals."""

import ctypes
import os
import resource
import signal
import sys
import threading
import traceback
from pathlib import Path
from types import TracebackType

PR_SET_DUMPABLE = 4


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The kernel ignores that limit when it pipes dumps to a program, such as systemd-coredump.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, *[ctypes.c_ulong(0)] * 4)


def keep_speech_out_of_tracebacks() -> None:
    """An exception's message can quote a word, as a KeyError's does. Its kind and its place cannot."""

    def report(kind: type[BaseException], _: BaseException | None, trace: TracebackType | None) -> None:
        places = (f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(trace))
        print(f"telecaption: failed with {kind.__name__} in {' > '.join(places)}", file=sys.stderr)

    sys.excepthook = report
    threading.excepthook = lambda failure: report(failure.exc_type, None, failure.exc_traceback)


def memory_mb(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def return_free_memory() -> None:
    """Building the search tables frees 200 MB in pieces, which the C library would otherwise keep."""
    ctypes.CDLL(None).malloc_trim(0)


def stop_on_signal() -> threading.Event:
    """Returns an event that SIGINT or SIGTERM sets, for a clean stop. A second signal ends the process."""
    stop = threading.Event()

    def ask_to_stop(number: int, _frame: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask_to_stop)
    return stop


def reload_on_signal() -> threading.Event:
    wants_reload = threading.Event()
    signal.signal(signal.SIGHUP, lambda *_: wants_reload.set())
    return wants_reload
