"""Keeps the speech in this process's memory off the disk."""

import ctypes
import resource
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
