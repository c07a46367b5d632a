"""A thread pool for kernels that finish too soon for the usual way of handing out parts and waiting.

Each thread runs the same kernel, and claims chunks until none is left. So the caller never waits for a
helper to start, only for a chunk that one has begun, and a busy core merely helps less.
"""

import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from models.acoustic.kernels import kernel

CLAIMED, FINISHED = range(2)  # indices into a job's counters
Job = tuple[Callable[..., None], tuple[Any, ...]]

_yield_core = types.ExternalFunction("sched_yield", types.intc())


@intrinsic
def _add_atomically(_: Any, address: Any, amount: Any) -> Any:
    def write(_: Any, code: ir.IRBuilder, __: Any, operands: Any) -> Any:
        address, amount = operands
        return code.atomic_rmw("add", code.inttoptr(address, amount.type.as_pointer()), amount, "acq_rel")

    return types.int64(types.intp, types.int64), write


@kernel
def fetch_add(counters: np.ndarray, place: int, amount: int) -> int:
    """Adds to counters[place] atomically, and returns its earlier value."""
    return _add_atomically(counters.ctypes.data + place * counters.itemsize, amount)  # type: ignore[call-arg]


@kernel
def await_finished(counters: np.ndarray, total: int) -> None:
    while fetch_add(counters, FINISHED, 0) < total:
        _yield_core()  # the helper may be waiting for this very core


class ThreadPool:
    """The calling thread, and helper threads that end with this object."""

    def __init__(self, threads: int) -> None:
        self._helpers = threads - 1
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        for _ in range(self._helpers):
            threading.Thread(target=_help, args=[self._jobs], name="helper", daemon=True).start()
            weakref.finalize(self, self._jobs.put, None)

    def run(self, work: Callable[..., None], *arguments: Any, helpers: int) -> None:
        """`work` also gets fresh counters, and whether it is the caller, which must await every chunk."""
        counters = np.zeros(2, np.int64)
        for _ in range(min(helpers, self._helpers - self._jobs.qsize())):  # a stalled helper gets no backlog
            self._jobs.put((work, (*arguments, counters, False)))
        work(*arguments, counters, True)


def _help(jobs: SimpleQueue[Job | None]) -> None:
    while job := jobs.get():
        job[0](*job[1])
        del job  # the job's arrays hold speech
