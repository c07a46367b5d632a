"""One-pass, time-synchronous Viterbi beam search over copies of the lexical tree.

It maximises, over one symbol (a piece or the blank) for each frame,

    sum of log P(symbol | frame)  +  sum over words of (language_weight * log P(word | history) + word_bonus)

A word outside the vocabulary scores as the unknown word, plus `letter_score` for each of its letters.
A tree copy is a history: hypotheses merge when their history, node and symbol are all the same.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from daemon.search.opcp import look_ahead, next_history, word_score
from daemon.search.perfect_hash import scatter
from daemon.search.tables import Tables
from daemon.search.tree import OFF_TREE, ROOT, Tree, walk

HYPOTHESIS = np.dtype(
    [
        ("acoustic", np.float64),
        ("language", np.float64),  # weighted; holds the word in progress only once it is OFF_TREE
        ("promise", np.float64),  # the most that finishing the word in progress can add
        ("history", np.int64),
        ("node", np.int64),
        ("symbol", np.int64),
        ("blanks", np.int64),  # frames since the last piece
        ("parent", np.int64),  # its place in the beam of the frame before
    ]
)
Hypothesis = Any  # one record of that type
FREE = -1


class Settings(NamedTuple):
    language_weight: float = 0.5
    word_bonus: float = 1.0
    letter_score: float = -0.5
    beam: float = 10.0  # hypotheses this far below the best are dropped
    piece_beam: float = 7.0  # pieces this far below a frame's best symbol are not tried
    most_hypotheses: int = 32
    most_pieces: int = 16


class Graph(NamedTuple):
    tree: Tree
    tables: Tables
    letters: np.ndarray  # piece p spells letters[letter_starts[p]:letter_starts[p + 1]]
    letter_starts: np.ndarray
    starts_word: np.ndarray
    settings: Settings


@njit(cache=True)
def _priced(graph: Graph, log_prob: float) -> float:
    return graph.settings.language_weight * log_prob + graph.settings.word_bonus


@njit(cache=True)
def _spelling_score(graph: Graph, history: int, letters: int) -> float:
    unknown = word_score(graph.tables, history, graph.tables.unknown_word)
    return _priced(graph, unknown) + letters * graph.settings.letter_score


@njit(cache=True)
def close_word(graph: Graph, history: int, node: int) -> tuple[float, int]:
    """What ending the word at `node` adds to the score, and the history after it."""
    tree, tables = graph.tree, graph.tables
    if node == ROOT:
        return 0.0, history
    if node != OFF_TREE and tree.ends_word[node]:
        word = tree.first_word[node]
        return _priced(graph, word_score(tables, history, word)), next_history(tables, history, word)
    score = 0.0 if node == OFF_TREE else _spelling_score(graph, history, tree.depth[node])
    return score, next_history(tables, history, tables.unknown_word)


@njit(cache=True)
def _spell(graph: Graph, hypothesis: Hypothesis, piece: int) -> None:
    """Move `hypothesis` along the letters of `piece`, off the tree if no word goes that way."""
    tree, history, before = graph.tree, hypothesis["history"], hypothesis["node"]
    letters = graph.letters[graph.letter_starts[piece] : graph.letter_starts[piece + 1]]
    hypothesis["promise"] = 0.0
    if before == OFF_TREE:
        hypothesis["language"] += len(letters) * graph.settings.letter_score
        return
    node = hypothesis["node"] = walk(tree, before, letters)
    spelt = _spelling_score(graph, history, tree.depth[before] + len(letters))
    if node == OFF_TREE:
        hypothesis["language"] += spelt
    elif node != ROOT:
        hypothesis["promise"] = max(spelt, _priced(graph, look_ahead(graph.tables, tree, history, node)))


@njit(cache=True)
def _outlook(hypothesis: Hypothesis) -> float:
    return hypothesis["acoustic"] + hypothesis["language"] + hypothesis["promise"]


@njit(cache=True)
def _merge(candidates: np.ndarray, newest: int, places: np.ndarray) -> int:
    """Keep the better of candidates[newest] and any twin before it. Returns the new count."""
    new = candidates[newest]
    slot = scatter((new["history"] << 24) + new["node"], new["symbol"], len(places))
    while places[slot] != FREE:
        old = candidates[places[slot]]
        if old["history"] == new["history"] and old["node"] == new["node"] and old["symbol"] == new["symbol"]:
            if _outlook(new) > _outlook(old):
                candidates[places[slot]] = new
            return newest
        slot = (slot + 1) % len(places)
    places[slot] = newest
    return newest + 1


@njit(cache=True)
def _likely_symbols(log_probs: np.ndarray, settings: Settings) -> np.ndarray:
    """The pieces worth trying in a frame, and always the blank."""
    pieces = np.flatnonzero(log_probs[:-1] > log_probs.max() - settings.piece_beam)
    likeliest = pieces[np.argsort(-log_probs[pieces].astype(np.float64))[: settings.most_pieces]]
    return np.append(likeliest, len(log_probs) - 1)


@njit(cache=True)
def _expand(graph: Graph, beam: np.ndarray, log_probs: np.ndarray, candidates: np.ndarray) -> int:
    """Fill `candidates` with each hypothesis followed by each likely symbol. Returns their count."""
    symbols, blank = _likely_symbols(log_probs, graph.settings), len(log_probs) - 1
    places = np.full(2 * len(beam) * len(symbols), FREE)
    count = 0
    for parent in range(len(beam)):
        old = beam[parent]
        closing, history_after = close_word(graph, old["history"], old["node"])
        for symbol in symbols:
            candidates[count] = old
            new = candidates[count]
            new["parent"], new["symbol"] = parent, symbol
            new["acoustic"] += log_probs[symbol]
            new["blanks"] = old["blanks"] + 1 if symbol == blank else 0
            if symbol != blank and symbol != old["symbol"]:  # a piece held over frames counts once
                if graph.starts_word[symbol]:
                    new["language"] += closing
                    new["history"], new["node"] = history_after, ROOT
                _spell(graph, new, symbol)
            count = _merge(candidates, count, places)
    return count


@njit(cache=True, nogil=True)
def advance(graph: Graph, beams: np.ndarray, sizes: np.ndarray, done: int, log_probs: np.ndarray) -> None:
    """Search on from the beam after `done` frames.

    The beam after n frames is beams[n % len(beams)], best first, and sizes[n % len(beams)] long.
    """
    settings = graph.settings
    candidates = np.empty(settings.most_hypotheses * (settings.most_pieces + 1), beams.dtype)
    for frame in range(len(log_probs)):
        before, after = (done + frame) % len(beams), (done + frame + 1) % len(beams)
        count = _expand(graph, beams[before, : sizes[before]], log_probs[frame], candidates)
        outlooks = np.array([_outlook(candidates[n]) for n in range(count)])
        worst_kept = outlooks.max() - settings.beam
        sizes[after] = 0
        for n in np.argsort(-outlooks)[: settings.most_hypotheses]:
            if outlooks[n] >= worst_kept:
                beams[after, sizes[after]] = candidates[n]
                sizes[after] += 1


@njit(cache=True)
def ending_score(graph: Graph, last: Hypothesis, closing_blanks: int) -> float:
    """What its word in progress adds. It is scored as finished once `closing_blanks` blanks follow it."""
    if last["blanks"] < closing_blanks:
        return last["promise"]
    return close_word(graph, last["history"], last["node"])[0]


@njit(cache=True)
def best_path(
    graph: Graph, beams: np.ndarray, sizes: np.ndarray, done: int, closing_blanks: int
) -> np.ndarray:
    """The best hypothesis after `done` frames and its ancestors, oldest first, as far back as are kept."""
    place, best = 0, -np.inf
    for n in range(sizes[done % len(beams)]):
        last = beams[done % len(beams), n]
        score = last["acoustic"] + last["language"] + ending_score(graph, last, closing_blanks)
        if score > best:
            place, best = n, score
    path = np.empty(min(done + 1, len(beams)), beams.dtype)
    for age in range(len(path)):
        path[-1 - age] = beams[(done - age) % len(beams), place]
        place = path[-1 - age]["parent"]
    return path
