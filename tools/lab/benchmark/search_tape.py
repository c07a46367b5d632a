"""Records what search asks of the language model, so that the product needs no counter or clock for it.

The search's own source is compiled a second time, with a tape in the place of its tables.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from numba import njit
from numba.extending import is_jitted

from daemon.asr.decoder import beam, search
from daemon.asr.decoder.kernels import inlined_afresh
from daemon.asr.decoder.look_ahead import look_ahead, next_history
from daemon.asr.decoder.tables import Tables

LENGTH = 1 << 24  # enough for hours of one visit; only what is used takes memory
REQUEST = np.dtype([("history", np.int64), ("span", np.int64), ("score", np.float64)])
HEAD = np.dtype([("position", np.int64), ("is_playing", np.bool_)])


class Tape(NamedTuple):
    """A recording of look-ahead requests and answers. During playback, search does no look-ahead itself."""

    tables: Tables
    requests: np.ndarray
    head: np.ndarray
    span_of: np.ndarray
    unknown_word: int
    first_history: int

    @classmethod
    def of(cls, tables: Tables) -> "Tape":
        blank = np.zeros(LENGTH, REQUEST), np.zeros(1, HEAD)
        return cls(tables, *blank, tables.span_of, tables.unknown_word, tables.first_history)

    def rewind(self, *, to_play: bool) -> None:
        self.head[0] = 0, to_play

    def recorded(self) -> np.ndarray:
        return self.requests[: self.head[0]["position"]].copy()


@inlined_afresh
def _taped_look_ahead(tape: Tape, history: int, span: int) -> float:
    head = tape.head[0]
    if head["position"] == len(tape.requests):
        raise IndexError("the tape is too short")
    request = tape.requests[head["position"]]
    head["position"] += 1
    if not head["is_playing"]:
        request["history"], request["span"] = history, span
        request["score"] = look_ahead(tape.tables, history, span)
    return request["score"]


@inlined_afresh
def _taped_next_history(tape: Tape, history: int, word: int) -> int:
    return next_history(tape.tables, history, word)


def _taped_kernels() -> dict[str, Any]:
    names = {**vars(beam), "look_ahead": _taped_look_ahead, "next_history": _taped_next_history}
    for name, kernel in vars(beam).items():
        if is_jitted(kernel) and kernel.__module__ == beam.__name__:
            options = {key: value for key, value in kernel.targetoptions.items() if key != "nopython"}
            names[name] = njit(**options)(FunctionType(kernel.py_func.__code__, names))
    return names


_KERNELS = _taped_kernels()


def _either(name: str) -> Callable[..., Any]:
    usual, taped = vars(beam)[name], _KERNELS[name]
    return lambda graph, *rest: (taped if isinstance(graph.tables, Tape) else usual)(graph, *rest)


@contextmanager
def taping() -> Iterator[None]:
    """Within this block, a TreeDecoder's graph may have a Tape for its tables."""
    with patch.multiple(search, advance=_either("advance"), best_path=_either("best_path")):
        yield
