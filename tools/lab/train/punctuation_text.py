"""Trains the punctuation model's text network, on the corpus's text and on model-written instructions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from daemon.text.word_kinds import is_hesitation
from models.files import ModelError
from models.punctuation.network import TextModel, WordTable
from tools.lab.train.punctuation_data import EpochSampler, Texts
from tools.lab.train.punctuation_network import learn
from tools.lab.train.punctuation_patterns import pattern_words
from tools.lab.train.sentences import Sentence, bare, sentences_in

WORDS = 4500
EPOCHS = 14
LONGEST_SENTENCE = 70  # words; a longer one is a turn that was typed without its marks
LEAST_MARKED = 0.6  # the share of a visit's sentences that need a mark; some transcripts have few
INSTRUCTION_WORD_WORTH = 5  # how many times a word of the instructions counts in choosing the vocabulary


def learn_text_model(texts: Texts, epochs: int = EPOCHS) -> TextModel:
    rng = np.random.default_rng(0)
    passages = texts.doctors + texts.patients + texts.notes + texts.instructions * INSTRUCTION_WORD_WORTH
    counts = Counter(bare(word) for passage in passages for sentence in passage for word in sentence.words)
    lexicon = WordTable(dict.fromkeys([*(word for word, _ in counts.most_common(WORDS)), *pattern_words()]))
    return TextModel(lexicon, learn(EpochSampler(texts, lexicon, rng).draw, len(lexicon), epochs, rng))


def read_texts(folder: Path, instructions: Iterable[str]) -> Texts:
    texts = Texts([], [], [], [list(_sentences([turn])) for turn in instructions])
    for path in sorted(folder.rglob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            lines = block.splitlines()
            for label, passages in ("D:", texts.doctors), ("P:", texts.patients):
                said = list(_sentences([line for line in lines if line.startswith(label)]))
                if sum(bool(sentence.mark) for sentence in said) > LEAST_MARKED * len(said):
                    passages.append(said)
            # What comes before a colon in a note is a heading, as is a line with no mark.
            prose = [line.rpartition(": ")[2] for line in lines if not line.startswith(("D:", "P:"))]
            if noted := [sentence for sentence in _sentences(prose) if sentence.mark and sentence.words[2:]]:
                texts.notes.append(noted)
    if not texts.doctors:
        raise ModelError(f"{folder} needs dialogues, with lines that start with D:")
    return texts


def _sentences(lines: list[str]) -> Iterator[Sentence]:
    for line in lines:
        for words, mark in sentences_in(re.sub("(?i)alright", "all right", line)):
            if 0 < len(words := _without_hesitations(words)) <= LONGEST_SENTENCE:
                yield Sentence([*words[:-1], bare(words[-1])], mark)


def _without_hesitations(words: list[str]) -> list[str]:
    """The commas of "any, um, pain" go with the hesitation, but the one after a first word stays."""
    kept: list[str] = []
    for before, word in pairwise(["", *words]):
        if not is_hesitation(bare(word), bare(before)):
            kept.append(word)
        elif kept[1:] and word.endswith(","):
            kept[-1] = bare(kept[-1])
    return kept
