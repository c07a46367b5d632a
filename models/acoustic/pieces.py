"""Cuts words into the model's word pieces."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from models.acoustic.shape import WORD_START


def encode_words(words: Iterable[str], numbers: Mapping[str, int]) -> list[int]:
    """Byte-pair encoding. Pieces are numbered in the order of their merges, so no other table is needed."""
    encoded = []
    for word in words:
        parts = [WORD_START, *word]
        while merges := [(numbers[a + b], n) for n, (a, b) in enumerate(pairwise(parts)) if a + b in numbers]:
            _, n = min(merges)
            parts[n : n + 2] = [parts[n] + parts[n + 1]]
        encoded += [numbers[part] for part in parts]
    return encoded
