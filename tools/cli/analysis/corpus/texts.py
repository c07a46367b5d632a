"""Bodies of text, read into sentences of spoken words that are numbered in one vocabulary."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.files import ModelError
from models.language.documents import chosen_files, read_lines
from models.language.text import spoken_words
from models.language.trigram import END, MARKERS, START

CHUNK = 50  # sentences
FEWEST_CHUNKS = 4
LARGEST = 100_000_000  # bytes of a body
MOST_WORDS = 2_000_000  # distinct words; with more, a trigram's code would not fit 64 bits
SENTENCE_BREAK = re.compile(r"(?<=[.?!])(?<!\b[dm][rs]\.)(?<!\bmrs\.)(?<!\.[a-z]\.)\s+", re.IGNORECASE)

Sentences = Iterable[Sequence[str]]


@dataclass(frozen=True)
class Body:
    name: str
    tokens: np.ndarray  # the sentences end to end, each between its markers

    @property
    def starts(self) -> np.ndarray:
        return np.flatnonzero(self.tokens == self.tokens[0])

    @property
    def sentences(self) -> int:
        return len(self.starts)

    @property
    def words(self) -> int:
        return len(self.tokens) - 2 * self.sentences

    def chunks(self) -> list[np.ndarray]:
        """Split the text into chunks of CHUNK sentences. The last chunk also takes the remainder."""
        return np.split(self.tokens, self.starts[CHUNK : self.sentences - CHUNK + 1 : CHUNK])


def files_of(path: Path) -> list[Path]:
    files = chosen_files(path)
    if sum(file.stat().st_size for file in files) > LARGEST:
        raise ModelError(f"{path} holds over {LARGEST // 1_000_000} MB of text; choose a part of it")
    return files


def read_sentences(files: Iterable[Path], speaker: str | None = None) -> Iterator[list[str]]:
    """The sentences of the "doctor", the "patient" or both. A note counts as the doctor's."""
    seen = set()
    for file in files:
        lines = tuple(read_lines(file, needs_doctor=speaker is not None))
        if (fingerprint := hash(lines)) in seen:  # a duplicate file would leak into the held-out text
            continue
        seen.add(fingerprint)
        for line in lines:
            if speaker is None or line.is_patients == (speaker == "patient"):
                yield from filter(None, map(spoken_words, SENTENCE_BREAK.split(line.text)))


def in_one_vocabulary(texts: Iterable[tuple[str, Sentences]]) -> tuple[list[str], list[Body]]:
    """Turn named texts into token ids over one sorted vocabulary, in a single pass."""
    met = {marker: n for n, marker in enumerate(MARKERS)}
    as_met = []
    for name, sentences in texts:
        tokens, count = array("i"), 0
        for sentence in sentences:
            tokens.extend([met.setdefault(word, len(met)) for word in (START, *sentence, END)])
            count += 1
        if count < FEWEST_CHUNKS * CHUNK:
            raise ModelError(
                f"too little text: {name} has {count} sentences, and a comparison needs "
                f"{FEWEST_CHUNKS * CHUNK}; give a folder with more visits or notes"
            )
        as_met.append((name, tokens))
    if len(met) > MOST_WORDS:
        raise ModelError(f"these texts have over {MOST_WORDS:,} different words; are they English?")
    words = sorted(met.keys() - set(MARKERS))
    renumbered = np.argsort([met[token] for token in (*words, *MARKERS)])
    return words, [Body(name, renumbered[np.asarray(tokens)]) for name, tokens in as_met]
