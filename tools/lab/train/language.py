"""Builds the shipped language model: the corpus's mixture, joined by a trigram of instructions.

The corpus's doctors mostly ask. Left to their text, search hears "you sixteen units" for "use sixteen units".
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from daemon.text.vocabulary import ORDINARY
from models.language.classes import CLASS_TOKENS, shipped_terms, with_classes
from models.language.kneser_ney import estimate
from models.language.mixture import SHIPPED_MIXTURE, Mixture
from models.language.text import spoken_words
from tools.cli.commands.models import build
from tools.lab.train.material import turns_in

INSTRUCTIONS_WEIGHT = 0.2
OFTEN = 4


def train_language(corpus: Path) -> None:
    build(corpus / "text", SHIPPED_MIXTURE)
    with_instructions(Mixture.load(SHIPPED_MIXTURE), turns_in("written.txt")).save(SHIPPED_MIXTURE)


def with_instructions(mixture: Mixture, turns: Iterable[str]) -> Mixture:
    terms = shipped_terms()
    lexicon = mixture.lexicon(terms)
    members = (word for word, share in zip(lexicon.words, lexicon.shares, strict=False) if share)
    # Drugs and numbers go by class, so that no dose that happens to be in the text sways what is heard.
    tokens = {word: terms[word].word_class.token for word in members}
    sentences = with_classes(map(spoken_words, turns), tokens)
    # In so small a text, one mention would make a rare word or a name count as everyday English.
    counts, ordinary = (
        Counter(word for sentence in sentences for word in sentence),
        mixture.words_above(ORDINARY),
    )
    vocabulary = {
        *CLASS_TOKENS,
        *(word for word, count in counts.items() if word in ordinary or count >= OFTEN),
    }
    return mixture.joined_by(estimate(sentences, dict.fromkeys(sorted(vocabulary), 1.0)), INSTRUCTIONS_WEIGHT)
