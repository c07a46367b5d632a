"""Times work that is over in milliseconds, on a machine that may be busy."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

Decode = Callable[[Any], list[str]]


class Entrant(NamedTuple):
    answer: Callable[[Any], Any]  # for one turn
    begin_visit: Callable[[], object]


class Run(NamedTuple):
    seconds: float
    answers: list[list[Any]]  # by visit and turn


def race(entrants: Sequence[Entrant], visits: Sequence[Sequence[Any]], rounds: int) -> list[Run]:
    """Time each entrant on each visit. A turn counts its fastest round, which leaves out compiling."""
    seconds = [np.zeros((len(entrants), rounds, len(turns))) for turns in visits]
    answers: list[list[list[Any]]] = [[[None] * len(turns) for turns in visits] for _ in entrants]
    for lap, visit, entrant in np.ndindex(rounds, len(visits), len(entrants)):
        entrants[entrant].begin_visit()
        for n, turn in enumerate(visits[visit]):
            began = time.process_time()
            answer = entrants[entrant].answer(turn)
            seconds[visit][entrant, lap, n] = time.process_time() - began
            answers[entrant][visit][n] = answer
    totals = np.concatenate(seconds, axis=2).min(axis=1).sum(axis=1)
    return [Run(*each) for each in zip(totals.tolist(), answers, strict=True)]
