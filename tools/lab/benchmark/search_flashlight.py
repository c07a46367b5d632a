"""flashlight's lexicon decoder with kenlm, on our pieces and our vocabulary."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from flashlight.lib.text import decoder as flashlight
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary

from models.acoustic.shape import WORD_START
from models.language.trigram import UNKNOWN, Trigram


class Options(NamedTuple):
    beam: int
    token_beam: int
    threshold: float
    lm_weight: float  # the weight of base-10 log-probabilities
    word_score: float
    unknown_score: float
    log_add: bool
    holds_last_piece: bool  # adds a second spelling, so that a word's last piece can last two frames
    smears_unigrams: bool  # look-ahead uses unigrams, not each word's score at a sentence's start


# Tuned on train/ by search_tuning.py.
MOST_ACCURATE = Options(32, 3, 6.0, 0.75, 0.5, -6.0, False, False, True)
QUICK = MOST_ACCURATE._replace(token_beam=2)


class Flashlight:
    def __init__(self, model: Trigram, pieces: Sequence[str], folder: Path) -> None:
        self._words, self._pieces = [*model.words, UNKNOWN], pieces
        arpa = folder / "merged.arpa"
        with arpa.open("w", encoding="utf-8") as file:
            file.writelines(model.arpa())
        self._lm = KenLM(str(arpa), Dictionary(self._words))
        arpa.unlink()
        self._trie = cache(self._grow_trie)

    def set(self, options: Options) -> None:
        blank, unknown = len(self._pieces), len(self._words) - 1
        settings = flashlight.LexiconDecoderOptions(
            beam_size=options.beam,
            beam_size_token=options.token_beam,
            beam_threshold=options.threshold,
            lm_weight=options.lm_weight,
            word_score=options.word_score,
            unk_score=options.unknown_score,
            sil_score=0,
            log_add=options.log_add,
            criterion_type=flashlight.CriterionType.CTC,
        )
        trie = self._trie(options.holds_last_piece, options.smears_unigrams)
        self._decoder = flashlight.LexiconDecoder(settings, trie, self._lm, blank, blank, unknown, [], False)

    def decode(self, log_probs: np.ndarray) -> list[str]:
        self._decoder.decode_begin()
        self._decoder.decode_step(log_probs.ctypes.data, *log_probs.shape)
        self._decoder.decode_end()
        found = self._decoder.get_best_hypothesis(0).words
        return [self._words[n] for n in found if 0 <= n < len(self._words) - 1]

    def _grow_trie(self, holds_last_piece: bool, smears_unigrams: bool) -> flashlight.Trie:
        number, start = {piece: n for n, piece in enumerate(self._pieces)}, self._lm.start(smears_unigrams)
        trie = flashlight.Trie(len(self._pieces) + 1, len(self._pieces))
        for n, word in enumerate(self._words[:-1]):
            if all(letter in number for letter in word):
                cut, (_, score) = tokenise(WORD_START + word, number), self._lm.score(start, n)
                trie.insert(cut, n, score)
                if holds_last_piece:
                    trie.insert([*cut, cut[-1]], n, score)
        trie.smear(flashlight.SmearingMode.MAX)
        return trie


def tokenise(text: str, number: Mapping[str, int]) -> list[int]:
    """Tokenise by byte-pair encoding, as the model did. A piece's number is its rank among the merges."""
    parts = list(text)
    while merges := [(number[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in number]:
        _, at = min(merges)
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return [number[part] for part in parts]
