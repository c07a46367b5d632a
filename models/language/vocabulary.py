"""The words that search knows: the text's own, filled out with common English."""

from collections import Counter
from collections.abc import Iterable

from wordfreq import get_frequency_dict

from models.language.text import READ_ALOUD, WORD

SIZE = 50_000
RAREST = 1e-8  # wordfreq lists nothing rarer


def choose_vocabulary(sentences: Iterable[list[str]]) -> dict[str, float]:
    """Each word, with its weight for the estimator."""
    english = get_frequency_dict("en", wordlist="large")  # commonest first
    counts = Counter(word for sentence in sentences for word in sentence)
    # A word that is written once, and nowhere else in English, is most often a slip of the pen.
    chosen = {word for word, count in counts.items() if count > 1 or word in english}
    for word in english:
        if len(chosen) >= SIZE:
            break
        if WORD.fullmatch(word) and word not in READ_ALOUD:
            chosen.add(word)
    # The root favours rare words: common ones already have their share from the text.
    return {word: english.get(word, RAREST) ** 0.5 for word in chosen}
