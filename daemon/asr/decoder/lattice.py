"""Reads a word lattice out of the stored beams.

A *junction* is a hypothesis that has just begun a word. Every hypothesis of the frame before that could have
led to it ends an arc there, though only the best became its parent. So the alternatives that recombination
seems to drop are recovered at no cost to the search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from daemon.asr.decoder.beam import Graph, close_word, ending_score
from models.acoustic.shape import spelling_of

START, END = -1, -2


class Arc(NamedTuple):
    """One word of the lattice. An arc from START also carries the scores of all words before it."""

    source: int
    target: int
    text: str
    first_frame: int
    last_frame: int
    acoustic: float
    language: float  # weighted, as search weighs it


def arcs_of(found: list[tuple], pieces: Sequence[str]) -> list[Arc]:  # type: ignore[type-arg]
    """Converts the result of `read_lattice` to arcs in topological order."""
    return [
        Arc(source, target, "".join(spelling_of(pieces[n]) for n in reversed(spelt)), *rest)
        for source, target, spelt, *rest in reversed(found)
    ]


@njit(cache=True)
def _trace(
    graph: Graph, beams: np.ndarray, done: int, place: int, oldest: int
) -> tuple[int, int, list[int], int]:
    """Traces back to a word's start. Returns that beam and place, the pieces, and the last one's frame."""
    spelt, last_frame = [], done - 1 - beams[done % len(beams), place]["blanks"]
    while done > oldest:
        this = beams[done % len(beams), place]
        symbol, parent = this["symbol"], beams[(done - 1) % len(beams), this["parent"]]
        if symbol < len(graph.starts_word) and symbol != parent["symbol"]:
            spelt.append(symbol)
            if graph.starts_word[symbol]:
                break
        done, place = done - 1, this["parent"]
    return done, place, spelt, last_frame


@njit(cache=True)
def _endings(graph: Graph, beam: np.ndarray, history: int, symbol: int) -> list[tuple[int, float]]:
    """The places in `beam` from which `symbol` begins a word after `history`, and what ending there adds."""
    endings = []
    for place in range(len(beam)):
        closing, history_after = close_word(graph, beam[place]["history"], beam[place]["node"])
        if history_after == history and beam[place]["symbol"] != symbol:
            endings.append((place, closing))
    return endings


@njit(cache=True)
def read_lattice(
    graph: Graph, beams: np.ndarray, sizes: np.ndarray, done: int, closing_blanks: int, since: int
) -> list[tuple[int, int, list[int], int, int, float, float]]:
    """The arcs of all paths from frame `since` to the beam after `done` frames, latest first."""
    kept, width = beams.shape
    oldest = max(0, done + 1 - kept)
    last_beam = beams[done % kept, : sizes[done % kept]]
    endings = [(n, ending_score(graph, last_beam[n], closing_blanks)) for n in range(len(last_beam))]
    is_junction, arcs, target = np.zeros(kept * width, np.bool_), [], END
    while True:
        for place, closing in endings:
            last = beams[done % kept, place]
            began, first_place, spelt, last_frame = _trace(graph, beams, done, place, oldest)
            source, acoustic, language = START, last["acoustic"], last["language"] + closing
            if began > max(since, oldest):
                source = began * width + first_place
                is_junction[source % len(is_junction)] = True
                before = beams[(began - 1) % kept, beams[began % kept, first_place]["parent"]]
                acoustic -= before["acoustic"]
                language -= before["language"] + close_word(graph, before["history"], before["node"])[0]
            arcs.append((source, target, spelt, began - 1, last_frame, acoustic, language))
        target = (done + 1) * width - 1 if target == END else target - 1
        while target >= oldest * width and not is_junction[target % len(is_junction)]:
            target -= 1
        if target < oldest * width:
            return arcs
        first, done = beams[target // width % kept, target % width], target // width - 1
        endings = _endings(graph, beams[done % kept, : sizes[done % kept]], first["history"], first["symbol"])
