"""Reads the general English trigram that ships with pocketsphinx, whose own export of it crashes.

The file is a trie that is read from an n-gram's last word back to its first. After a header come three
tables of quantised scores, the unigrams, the bigrams and trigrams packed bit to bit, and the words.
"""

from pathlib import Path

import numpy as np

from models.files import ModelError
from models.language.trigram import Order

MAGIC = b"Trie Language Model\x03"
UNIGRAM = np.dtype([("score", "<f4"), ("backoff", "<f4"), ("first_bigram", "<u4")])
SCORE_BITS = 16
NATURAL = np.log(1.0001)  # the base of its logarithms


def read_sphinx(path: Path) -> tuple[list[str], tuple[Order, ...]]:
    """The words, markers among them, and the n-grams in no useful order."""
    data = path.read_bytes()
    if not data.startswith(MAGIC):
        raise ModelError(f"{path} is not a pocketsphinx trigram")
    words, pairs, triples = np.frombuffer(data, "<u4", 3, len(MAGIC)).tolist()
    at = len(MAGIC) + 16
    tables = np.frombuffer(data, "<f4", 3 << SCORE_BITS, at).reshape(3, -1) * NATURAL
    unigrams = np.frombuffer(data, UNIGRAM, words + 1, at + tables.size * 4)
    at += tables.size * 4 + unigrams.nbytes
    bigram_fields = (words.bit_length(), SCORE_BITS, SCORE_BITS, triples.bit_length())
    (before, backoff, score, first_trigram), at = _unpack(data, at, pairs + 1, bigram_fields)
    (first, trigram_score), at = _unpack(data, at, triples + 1, (words.bit_length(), SCORE_BITS))

    last = np.repeat(np.arange(words), np.diff(unigrams["first_bigram"]))
    used = len(last)  # the header counts a few bigrams that are not there
    bigrams = np.stack([before[:used], last], axis=1)
    trigrams = np.column_stack([first[:-1], np.repeat(bigrams, np.diff(first_trigram[: used + 1]), axis=0)])
    return data[at + 4 :].decode().split("\0")[:words], (
        Order(
            np.arange(words)[:, None], unigrams["score"][:-1] * NATURAL, unigrams["backoff"][:-1] * NATURAL
        ),
        Order(bigrams, tables[0, score[:used]], tables[1, backoff[:used]]),
        Order(trigrams, tables[2, trigram_score[:-1]], np.zeros(triples)),
    )


def _unpack(data: bytes, at: int, rows: int, widths: tuple[int, ...]) -> tuple[list[np.ndarray], int]:
    """The columns of a packed table, and where the next part of the file starts."""
    from_each_byte = np.ndarray(len(data) - at - 8, "<i8", data, at, strides=(1,))
    bits, columns = np.arange(rows) * sum(widths), []
    for width in widths:
        columns.append(from_each_byte[bits // 8] >> bits % 8 & (1 << width) - 1)
        bits = bits + width
    return columns, at + (rows * sum(widths) + 7) // 8 + 8
