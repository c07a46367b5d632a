"""Which shown words name a drug."""

from daemon.writing.lookahead import Speech, word_set
from models.language.classes import WordClass, shipped_terms

# Model-labelled: the salts and release forms that stand between a drug's name and its dose.
FORMULATIONS = word_set(
    "er xr xl sr cr dr la cd ir ds odt hfa hct hctz extended delayed immediate release succinate tartrate "
    "hydrochloride hcl"
)


def is_drug(word: str) -> bool:
    term = shipped_terms().get(word)
    return term is not None and term.word_class is WordClass.MEDICINE


def follows_drug(speech: Speech) -> bool:
    return is_drug(next((word for word in reversed(speech.before) if word not in FORMULATIONS), ""))
