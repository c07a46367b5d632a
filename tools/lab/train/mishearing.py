"""Learns the letter-confusion model from synthetic speech of the listed medicines."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from models.acoustic.network import AcousticModel
from models.acoustic.store import ModelStore, default_home
from models.language.classes import WordClass, read_list
from models.language.text import spoken_words
from models.spelling.mishearing import SHIPPED_MISHEARING, Mishearing
from tools.lab.train.hearing import Hearing, hear

DRAWS = 8  # spellings drawn for each saying, so that the model's second thoughts count too


def learn_from(hearings: Iterable[Hearing], pieces: Sequence[str]) -> Mishearing:
    rng, pairs = np.random.default_rng(0), []
    for hearing in hearings:
        if spellings := hearing.spellings(pieces):
            drawn = rng.choice(list(spellings), DRAWS, p=list(spellings.values()))
            pairs += [(hearing.term.lower(), spelling) for spelling in drawn.tolist() if spelling]
    return Mishearing.learn(pairs)


def train_mishearing(corpus: Path) -> None:
    """The drugs that it is measured on are left out, since the same voices say them there."""
    measured = {word for tsv in corpus.glob("instructions/*.tsv") for word in spoken_words(tsv.read_text())}
    medicines = [word for word in read_list(WordClass.MEDICINE) if word.lower() not in measured]
    np.random.default_rng(0).shuffle(medicines)
    network = AcousticModel(ModelStore(default_home()), threads=1)
    learn_from(hear(medicines, network), network.pieces).save(SHIPPED_MISHEARING)
