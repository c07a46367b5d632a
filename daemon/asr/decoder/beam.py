"""One-pass, time-synchronous Viterbi beam search over copies of the lexical tree.

It maximises, over one symbol (a piece or the blank) for each frame,

    sum of log P(symbol | frame)  +  sum over words of (language_weight * log P(word | history) + word_bonus)

A word outside the vocabulary scores as the unknown word, plus `letter_score` for each of its letters.
A tree copy is a history: hypotheses merge when their history, node and symbol are all the same.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from daemon.asr.decoder.kernels import inlined, kernel
from daemon.asr.decoder.look_ahead import look_ahead, next_history
from daemon.asr.decoder.perfect_hash import scatter
from daemon.asr.decoder.tables import Tables
from daemon.asr.decoder.tree import OFF_TREE, ROOT, Tree, walk

HYPOTHESIS = np.dtype(
    [
        ("acoustic", np.float64),
        ("language", np.float64),  # weighted; holds the word in progress only once it is OFF_TREE
        ("look_ahead", np.float64),  # the most that finishing the word in progress can add
        ("history", np.int64),
        ("node", np.int64),
        ("symbol", np.int64),
        ("blanks", np.int64),  # frames since the last piece
        ("parent", np.int64),  # its place in the beam of the frame before
    ]
)
Hypothesis = Any  # one element of a HYPOTHESIS array
FREE = -1
BLOCK = 64  # pieces are skipped in blocks of this many, if none is likely


class BeamSettings(NamedTuple):
    language_weight: float = 0.5
    word_bonus: float = 1.0
    letter_score: float = -0.5  # never above 0
    beam: float = 7.0  # hypotheses this far below the best are dropped
    piece_beam: float = 6.0  # pieces this far below a frame's best symbol are not tried
    most_hypotheses: int = 32
    most_pieces: int = 16


class Graph(NamedTuple):
    tree: Tree
    tables: Tables
    letters: np.ndarray  # piece p spells letters[letter_starts[p]:letter_starts[p + 1]]
    letter_starts: np.ndarray
    starts_word: np.ndarray
    settings: BeamSettings


@inlined
def _weighted(graph: Graph, log_prob: float) -> float:
    return graph.settings.language_weight * log_prob + graph.settings.word_bonus


@inlined
def _spelling_score(graph: Graph, history: int, letters: int) -> float:
    unknown = look_ahead(graph.tables, history, graph.tables.unknown_word)
    return _weighted(graph, unknown) + letters * graph.settings.letter_score


@inlined
def close_word(graph: Graph, history: int, node: int) -> tuple[float, int]:
    """What ending the word at `node` adds to the score, and the history after it."""
    tree, tables = graph.tree, graph.tables
    if node == ROOT:
        return 0.0, history
    if node != OFF_TREE and tree.ends_word[node]:
        word = tree.first_word[node]
        return _weighted(graph, look_ahead(tables, history, word)), next_history(tables, history, word)
    score = 0.0 if node == OFF_TREE else _spelling_score(graph, history, tree.depth[node])
    return score, next_history(tables, history, tables.unknown_word)


@inlined
def _spell(graph: Graph, hypothesis: Hypothesis, piece: int) -> None:
    """Move `hypothesis` along the letters of `piece`, off the tree if no word goes that way."""
    tree, history, before = graph.tree, hypothesis["history"], hypothesis["node"]
    letters = graph.letters[graph.letter_starts[piece] : graph.letter_starts[piece + 1]]
    hypothesis["look_ahead"] = 0.0
    if before == OFF_TREE:
        hypothesis["language"] += len(letters) * graph.settings.letter_score
        return
    node = hypothesis["node"] = walk(tree, before, letters)
    spelt = _spelling_score(graph, history, tree.depth[before] + len(letters))
    if node == OFF_TREE:
        hypothesis["language"] += spelt
    elif node != ROOT:
        best = look_ahead(graph.tables, history, graph.tables.span_of[node])
        hypothesis["look_ahead"] = max(spelt, _weighted(graph, best))


@inlined
def _pruning_score(hypothesis: Hypothesis) -> float:
    return hypothesis["acoustic"] + hypothesis["language"] + hypothesis["look_ahead"]


@inlined
def _merge(candidates: np.ndarray, newest: int, places: np.ndarray) -> int:
    """Recombination: keeps the better of candidates[newest] and any equal state. Returns the count."""
    new = candidates[newest]
    slot = scatter((new["history"] << 24) + new["node"], new["symbol"], len(places))
    while places[slot] != FREE:
        old = candidates[places[slot]]
        if old["history"] == new["history"] and old["node"] == new["node"] and old["symbol"] == new["symbol"]:
            if _pruning_score(new) > _pruning_score(old):
                candidates[places[slot]] = new
            return newest
        slot = (slot + 1) % len(places)
    places[slot] = newest
    return newest + 1


@inlined
def _rank(ranking: np.ndarray, count: int, scores: np.ndarray, newcomer: int) -> int:
    """Insert into ranking[:count], best first. When it is full, the worst drops out. Returns the count."""
    place = count
    while place and scores[ranking[place - 1]] < scores[newcomer]:
        if place < len(ranking):
            ranking[place] = ranking[place - 1]
        place -= 1
    if place < len(ranking):
        ranking[place] = newcomer
    return min(count + 1, len(ranking))


@inlined
def _any_above(values: np.ndarray, least: np.float32) -> bool:
    """Has no early exit, so that it compiles to vector instructions."""
    count = 0
    for n in range(len(values)):
        count += values[n] > least
    return count > 0


@kernel
def _likely_symbols(log_probs: np.ndarray, piece_beam: float, symbols: np.ndarray) -> int:
    """Fill `symbols` with the pieces worth trying and the blank, likeliest first. Returns their count."""
    blank, count = len(log_probs) - 1, 0
    faintest = log_probs[blank] - piece_beam
    for first in range(0, blank, BLOCK):
        block = log_probs[first : min(first + BLOCK, blank)]
        if _any_above(block, np.float32(faintest)):
            for n in range(len(block)):
                if block[n] > faintest:
                    count = _rank(symbols[:-1], count, log_probs, first + n)
                    faintest = max(faintest, block[n] - piece_beam)
    while count and log_probs[symbols[count - 1]] <= faintest:
        count -= 1
    return _rank(symbols, count, log_probs, blank)


@inlined
def _expand(
    graph: Graph,
    beam: np.ndarray,
    symbols: np.ndarray,
    log_probs: np.ndarray,
    candidates: np.ndarray,
    places: np.ndarray,
) -> tuple[int, float]:
    """Fill `candidates` with each hypothesis followed by each symbol.

    Returns their count, and the pruning threshold. A piece can raise a score only by a new word's
    bonus, so most that would be dropped are known before the language model is asked.
    """
    blank, bonus = len(log_probs) - 1, max(0.0, graph.settings.word_bonus)
    count, worst_kept = 0, -np.inf
    for parent in range(len(beam)):
        old = beam[parent]
        for symbol in symbols:
            if _pruning_score(old) + log_probs[symbol] + bonus < worst_kept:
                break
            candidates[count] = old
            new = candidates[count]
            new["parent"], new["symbol"] = parent, symbol
            new["acoustic"] += log_probs[symbol]
            new["blanks"] = old["blanks"] + 1 if symbol == blank else 0
            if symbol != blank and symbol != old["symbol"]:  # a piece held over frames counts once
                if graph.starts_word[symbol]:
                    closing, new["history"] = close_word(graph, old["history"], old["node"])
                    new["language"] += closing
                    new["node"], new["look_ahead"] = ROOT, 0.0
                if _pruning_score(new) + bonus * (new["node"] == ROOT) < worst_kept:
                    continue
                _spell(graph, new, symbol)
            if not _pruning_score(new) < worst_kept:
                worst_kept = max(worst_kept, _pruning_score(new) - graph.settings.beam)
                count = _merge(candidates, count, places)
    return count, worst_kept


@njit(cache=True, nogil=True)
def advance(graph: Graph, beams: np.ndarray, sizes: np.ndarray, done: int, log_probs: np.ndarray) -> None:
    """Search on from the beam after `done` frames.

    The beam after n frames is beams[n % len(beams)], best first, and sizes[n % len(beams)] long.
    """
    settings = graph.settings
    symbols, ranking = np.empty(settings.most_pieces + 1, np.int64), np.empty(beams.shape[1], np.int64)
    most = len(ranking) * len(symbols)
    candidates, scores, places = np.empty(most, beams.dtype), np.empty(most), np.empty(2 * most, np.int64)
    for frame in range(len(log_probs)):
        before, after = (done + frame) % len(beams), (done + frame + 1) % len(beams)
        beam, row = beams[before, : sizes[before]], log_probs[frame]
        likely = symbols[: _likely_symbols(row, settings.piece_beam, symbols)]
        free_places = places[: 2 * len(beam) * len(likely)]
        free_places[:] = FREE
        count, worst_kept = _expand(graph, beam, likely, row, candidates, free_places)
        kept = 0
        for n in range(count):
            scores[n] = _pruning_score(candidates[n])
            if not scores[n] < worst_kept:
                kept = _rank(ranking, kept, scores, n)
        sizes[after] = kept
        for place in range(kept):
            beams[after, place] = candidates[ranking[place]]


@kernel
def ending_score(graph: Graph, last: Hypothesis, closing_blanks: int) -> float:
    """The score of the word in progress, which counts as finished after `closing_blanks` blanks."""
    if last["blanks"] < closing_blanks:
        return last["look_ahead"]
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
