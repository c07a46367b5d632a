"""A backed-off word trigram, and its file."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.files import SHIPPED, ModelError, written_whole

FORMAT = 1
SHIPPED_TRIGRAM = SHIPPED / "trigram.npz"
MARKERS = ("<unk>", "</s>", "<s>")  # numbered in this order, after the words
FIELDS = ("grams", "log_probs", "backoffs")


@dataclass(frozen=True)
class Order:
    """All the n-grams of one length, sorted. Logarithms are natural."""

    grams: np.ndarray  # a row of word numbers each
    log_probs: np.ndarray
    backoffs: np.ndarray  # paid when this n-gram is the history of a word that never followed it


@dataclass(frozen=True)
class Trigram:
    words: list[str]  # sorted, which is also the order of the lexical tree
    orders: tuple[Order, ...]  # unigrams, bigrams, trigrams

    def save(self, path: Path) -> None:
        arrays = {"format": np.array(FORMAT), "words": np.frombuffer(" ".join(self.words).encode(), np.uint8)}
        for length, order in enumerate(self.orders, 1):
            # Column by column, sorted rows compress to half the size.
            arrays |= {f"{name}_{length}": np.asfortranarray(getattr(order, name)) for name in FIELDS}
        with written_whole(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Trigram":
        try:
            with zipfile.ZipFile(path), np.load(path) as stored:
                if (found := int(stored["format"])) != FORMAT:
                    raise ModelError(
                        f"{path} is a format {found} language model; this release reads {FORMAT}"
                    )
                orders = tuple(Order(*(stored[f"{name}_{n}"] for name in FIELDS)) for n in (1, 2, 3))
                return cls(stored["words"].tobytes().decode().split(), orders)
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise ModelError(f"{path} is not a whole language model from `telecaption lm build`") from error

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
