"""A backed-off trigram, over words or over words and classes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

MARKERS = UNKNOWN, END, START = ("<unk>", "</s>", "<s>")  # numbered in this order, after the words
FIELDS = ("grams", "log_probs", "backoffs")


@dataclass(frozen=True)
class Order:
    """All the n-grams of one length, sorted. Logarithms are natural."""

    grams: np.ndarray  # a row of word numbers for each n-gram
    log_probs: np.ndarray
    backoffs: np.ndarray  # paid when this n-gram is the history of a word that never followed it

    @classmethod
    def of(cls, grams: np.ndarray, probs: np.ndarray, backoffs: np.ndarray) -> "Order":
        never = np.full(len(probs), -99 * np.log(10))  # ARPA's score for the start marker
        log_probs = np.log(probs, out=never, where=probs > 0)
        return cls(grams.astype(np.int32), log_probs.astype(np.float32), np.log(backoffs).astype(np.float32))


def numbered(sentences: Iterable[Sequence[str]], words: Sequence[str]) -> np.ndarray:
    """The sentences as one array of word numbers, each between its start and end markers."""
    number = {word: n for n, word in enumerate(words)}
    unknown, end, start = range(len(words), len(words) + len(MARKERS))
    marked = (n for each in sentences for n in (start, *(number.get(w, unknown) for w in each), end))
    return np.fromiter(marked, np.int64)


@dataclass(frozen=True)
class Trigram:
    words: list[str]  # sorted, which is also the order of the lexical tree
    orders: tuple[Order, ...]  # unigrams, bigrams, trigrams

    def log_probs(self, before_last: np.ndarray, last: np.ndarray, word: np.ndarray) -> np.ndarray:
        """log P(word | the two before it), for arrays of word numbers."""
        unigrams, bigrams, trigrams = self.orders
        scores = unigrams.log_probs[word] + unigrams.backoffs[last]
        is_listed, rows = self._find(bigrams, last, word)
        scores[is_listed] = bigrams.log_probs[rows]
        is_listed, rows = self._find(bigrams, before_last, last)
        scores[is_listed] += bigrams.backoffs[rows]
        is_listed, rows = self._find(trigrams, before_last, last, word)
        scores[is_listed] = trigrams.log_probs[rows]
        return scores

    def _find(self, order: Order, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shape = (len(self.words) + len(MARKERS),) * len(columns)
        listed = np.ravel_multi_index(tuple(order.grams.T), shape)
        wanted = np.ravel_multi_index(columns, shape)
        rows = np.searchsorted(listed, wanted)
        is_listed = np.append(listed, -1)[rows] == wanted
        return is_listed, rows[is_listed]

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        arrays = {f"{prefix}words": np.frombuffer(" ".join(self.words).encode(), np.uint8)}
        for length, order in enumerate(self.orders, 1):
            # Column by column, sorted rows compress to half the size.
            arrays |= {f"{prefix}{name}_{length}": np.asfortranarray(getattr(order, name)) for name in FIELDS}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> "Trigram":
        orders = tuple(Order(*(arrays[f"{prefix}{name}_{n}"] for name in FIELDS)) for n in (1, 2, 3))
        return cls(arrays[f"{prefix}words"].tobytes().decode().split(), orders)

    def arpa(self) -> Iterator[str]:
        """The lines of the same model in the ARPA format, which other toolkits read."""
        names = [*self.words, *MARKERS]
        yield "\\data\\\n"
        yield from (f"ngram {n}={len(order.grams)}\n" for n, order in enumerate(self.orders, 1))
        for length, order in enumerate(self.orders, 1):
            yield f"\n\\{length}-grams:\n"
            scores = np.stack([order.log_probs, order.backoffs], axis=1) / np.log(10)
            for gram, (log_prob, backoff) in zip(order.grams.tolist(), scores.tolist(), strict=True):
                line = f"{log_prob:.6f}\t{' '.join(names[word] for word in gram)}"
                yield f"{line}\t{backoff:.6f}\n" if length < len(self.orders) else f"{line}\n"
        yield "\n\\end\\\n"
