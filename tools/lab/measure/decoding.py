"""Decodes a staged recording with the product's search and with baselines, from one set of encoder passes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.lattice import END, START, Arc
from daemon.asr.decoder.search import words_along
from daemon.asr.frontend.recent_frames import KEPT_FRAMES
from daemon.asr.loader import DecoderModels
from daemon.protocol.events import json_line
from daemon.settings import Separation
from models.clinic.knowledge import Knowledge
from models.language.mixture import Mixture
from tools.cli.options import model_store
from tools.lab.train.replays import has_passes, make_passes, replay


class GreedyDecoder:
    """Greedy CTC decoding, the baseline that the search is measured against."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._pieces = pieces
        self.begin()

    def begin(self) -> None:
        self._symbols, self._probabilities, self._settled = np.zeros(0, int), np.zeros(0), 0

    def decode_step(self, log_probs: np.ndarray, settles: int) -> None:
        self._symbols = np.append(self._symbols[: self._settled], log_probs.argmax(axis=1))
        self._probabilities = np.append(self._probabilities[: self._settled], np.exp(log_probs.max(axis=1)))
        self._settled += settles

    def hypotheses(self, *, final: bool) -> list[WordHypothesis]:
        first = max(0, len(self._symbols) - KEPT_FRAMES)
        return words_along(self._symbols[first:], self._probabilities[first:], self._pieces, first)

    def lattice(self, since: int) -> list[Arc]:
        words = self.hypotheses(final=True)
        junctions = pairwise([START, *range(len(words) - 1), END])
        return [
            Arc(source, target, word.text, word.first_frame, word.last_frame, 0, 0)
            for (source, target), word in zip(junctions, words, strict=False)
        ]


def decode_each_way(
    wav: Path,
    separation: Separation = Separation.ECHO,
    other_lm: Path | None = None,
    *,
    stored_passes: bool = False,
) -> None:
    """Write the product's events to .jsonl, greedy decoding's to .greedy, and another model's to .other."""
    if not (stored_passes and has_passes(wav, separation)):
        make_passes(wav, separation)
    shipped, pieces = Knowledge.shipped(), model_store(None).pieces()
    decoding = DecoderModels.of(shipped, pieces)
    decoders = {
        ".jsonl": decoding.streaming_decoder(),
        ".greedy": decoding.streaming_decoder(GreedyDecoder(pieces)),
    }
    if other_lm:
        other = DecoderModels.of(replace(shipped, mixture=Mixture.load(other_lm)), pieces)
        decoders[".other"] = other.streaming_decoder()
    for suffix, streaming_decoder in decoders.items():
        wav.with_suffix(suffix).write_text("".join(map(json_line, replay(wav, streaming_decoder))))
