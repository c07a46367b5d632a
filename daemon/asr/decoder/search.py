"""The `Decoder` interface and its beam search: CTC log-probabilities in, the best words so far out."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from daemon.asr.decoder.beam import HYPOTHESIS, BeamSettings, Graph, advance, best_path
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.lattice import Arc, arcs_of, read_lattice
from daemon.asr.decoder.tables import build_tables
from daemon.asr.decoder.tree import ROOT, grow_tree
from daemon.asr.frontend.recent_frames import KEPT_FRAMES
from models.acoustic.shape import WORD_START, spelling_of
from models.language.lexicon import Lexicon
from models.language.mixture import Mixture

CLOSING_BLANKS = 3


class Decoder(Protocol):
    def begin(self) -> None:
        """Start a segment."""

    def decode_step(self, log_probs: np.ndarray, settles: int) -> None:
        """Decodes all the unsettled frames again. The first `settles` of them are now final."""

    def hypotheses(self, *, final: bool) -> list[WordHypothesis]:
        """The best words of the last KEPT_FRAMES frames. Unless `final`, the last may be unfinished."""

    def lattice(self, since: int) -> list[Arc]:
        """The lattice behind the latest `hypotheses`. Before frame `since`, paths do not branch."""


def build_graph(mixture: Mixture, lexicon: Lexicon, pieces: Sequence[str], settings: BeamSettings) -> Graph:
    tree = grow_tree(lexicon.words)
    spellings = [spelling_of(piece) for piece in pieces]
    return Graph(
        tree=tree,
        tables=build_tables(mixture, lexicon, tree),
        letters=np.array([ord(letter) for letter in "".join(spellings)], np.int32),
        letter_starts=np.cumsum([0, *map(len, spellings)]),
        starts_word=np.array([piece.startswith(WORD_START) for piece in pieces]),
        settings=settings,
    )


class TreeDecoder:
    """Keeps each frame's beam, so that searching the open frames again just overwrites theirs."""

    def __init__(self, graph: Graph, pieces: Sequence[str], kept_frames: int = KEPT_FRAMES) -> None:
        self._graph, self._pieces = graph, pieces
        self._beams = np.zeros((kept_frames + 1, graph.settings.most_hypotheses), HYPOTHESIS)
        self._sizes = np.zeros(kept_frames + 1, np.int64)
        self.begin()

    def begin(self) -> None:
        self._settled = self._frames = self._closing_blanks = 0
        self._beams[: np.count_nonzero(self._sizes)].view(np.int8).fill(0)  # erase the last segment's words
        self._sizes[:], self._sizes[0] = 0, 1
        start = self._beams[0, 0]
        start["history"], start["node"], start["symbol"] = (
            self._graph.tables.first_history,
            ROOT,
            len(self._pieces),
        )

    def decode_step(self, log_probs: np.ndarray, settles: int) -> None:
        advance(self._graph, self._beams, self._sizes, self._settled, log_probs)
        self._frames = self._settled + len(log_probs)
        self._settled += settles

    def hypotheses(self, *, final: bool) -> list[WordHypothesis]:
        self._closing_blanks = 0 if final else CLOSING_BLANKS
        path = best_path(self._graph, self._beams, self._sizes, self._frames, self._closing_blanks)
        probabilities = np.exp(np.diff(path["acoustic"]))
        return words_along(path["symbol"][1:], probabilities, self._pieces, self._frames - len(probabilities))

    def lattice(self, since: int) -> list[Arc]:
        found = read_lattice(self._graph, self._beams, self._sizes, self._frames, self._closing_blanks, since)
        return arcs_of(found, self._pieces)


def greedy_words(log_probs: np.ndarray, pieces: Sequence[str]) -> list[WordHypothesis]:
    """Greedy CTC decoding, with no language model."""
    return words_along(log_probs.argmax(axis=1), np.exp(log_probs.max(axis=1)), pieces, 0)


def words_along(
    symbols: np.ndarray, probabilities: np.ndarray, pieces: Sequence[str], first: int
) -> list[WordHypothesis]:
    """Collapses a CTC path that starts at frame `first` into words, less any cut off at its start."""
    if not len(symbols):
        return []
    starts = np.flatnonzero(np.append(True, symbols[1:] != symbols[:-1]))
    runs = np.flatnonzero(symbols[starts] != len(pieces))
    firsts, lasts = first + starts, first + np.append(starts[1:], len(symbols)) - 1
    columns = symbols[starts], firsts, lasts, np.maximum.reduceat(probabilities, starts)
    words: list[list[tuple[str, str, int, int, float]]] = [] if first else [[]]
    for symbol, start, end, peak in zip(*(column[runs].tolist() for column in columns), strict=True):
        piece = pieces[symbol]
        if piece.startswith(WORD_START):
            words.append([])
        if words and (spelling := spelling_of(piece)):
            words[-1].append((piece, spelling, start, end, peak))
    return [_hypothesis_of(parts) for parts in words if parts]


def _hypothesis_of(parts: list[tuple[str, str, int, int, float]]) -> WordHypothesis:
    spelt, spellings, starts, ends, peaks = zip(*parts, strict=True)
    return WordHypothesis(
        "".join(spellings), starts[0], ends[-1], min(peaks), pieces=tuple(zip(spelt, peaks, strict=True))
    )
