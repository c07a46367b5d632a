"""Times the search's look-ahead (OPCP): inside the search, and alone against a hash probe for each word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, cast

import numpy as np
from numba import njit

from daemon.asr.decoder.beam import Graph
from daemon.asr.decoder.look_ahead import look_ahead
from daemon.asr.decoder.tables import Tables
from tools.lab.benchmark.search_probing import Hashed, probed_look_ahead
from tools.lab.benchmark.search_tape import Tape, taping
from tools.lab.benchmark.search_timing import Decode, Entrant, race


@dataclass(frozen=True)
class OpcpTimes:
    requests: int
    search_s: float
    in_search_s: float  # what search saves when it is handed the answers
    alone_s: float
    probing_s: float
    differing: int  # the count of scores on which either method disagrees with the search

    @property
    def share(self) -> float:
        """OPCP's share of the search's time, by the larger of the two measures."""
        return max(self.in_search_s, self.alone_s) / self.search_s


def time_opcp(
    graph: Graph, ngrams: Hashed, decoder_of: Callable[[Graph], Decode], visits: Sequence[Sequence[Any]]
) -> OpcpTimes:
    """Each visit is a list of what `decoder_of` decodes."""
    tables, tape = graph.tables, Tape.of(graph.tables)
    taped = decoder_of(graph._replace(tables=cast(Tables, tape)))

    def record() -> None:
        tables.cache.clear()
        tape.rewind(to_play=False)

    def asked_in(turn: Any) -> np.ndarray:
        tape.rewind(to_play=False)
        taped(turn)
        return tape.recorded()

    usual, play = Entrant(decoder_of(graph), tables.cache.clear), partial(tape.rewind, to_play=True)
    with taping():
        search, asking, told = race([usual, Entrant(taped, record), Entrant(taped, play)], visits, rounds=5)
        requests = [[asked_in(turn) for turn in visit] for visit in visits]
    ways = partial(_by_opcp, tables), partial(_by_probes, tables, ngrams)
    alone, probing = race([Entrant(way, tables.cache.clear) for way in ways], requests, rounds=3)
    had, ours, theirs = (
        np.concatenate([*chain(*each)]) for each in (requests, alone.answers, probing.answers)
    )
    differing = int(((ours != had["score"]) | (theirs != had["score"])).sum())
    in_search_s = asking.seconds - told.seconds
    return OpcpTimes(len(had), search.seconds, in_search_s, alone.seconds, probing.seconds, differing)


@njit
def _by_opcp(tables: Tables, requests: np.ndarray) -> np.ndarray:
    scores = np.empty(len(requests))
    for n, request in enumerate(requests):
        scores[n] = look_ahead(tables, request["history"], request["span"])
    return scores


@njit
def _by_probes(tables: Tables, ngrams: Hashed, requests: np.ndarray) -> np.ndarray:
    scores = np.empty(len(requests))
    for n, request in enumerate(requests):
        scores[n] = probed_look_ahead(tables, ngrams, request["history"], request["span"])
    return scores
