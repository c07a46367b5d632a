"""The words that search knows: the text's own and the listed terms, filled out with common English."""

from collections import Counter
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from wordfreq import get_frequency_dict

from models.language.classes import Terms, WordClass
from models.language.text import READ_ALOUD, WORD

SIZE = 50_000
RARE, RAREST = 1e-7, 1e-8  # wordfreq lists nothing rarer than the second


def choose_vocabulary(sentences: Iterable[list[str]], terms: Terms) -> dict[str, float]:
    """Each word, with its weight for the estimator."""
    english = get_frequency_dict("en", wordlist="large")  # commonest first
    counts = Counter(word for sentence in sentences for word in sentence)
    medicines = [word for word, term in terms.items() if term.word_class is WordClass.MEDICINE]

    def is_slip(word: str) -> bool:
        """Written once and nowhere else in English, or rare and a letter away from a drug."""
        if word not in english and counts[word] == 1:
            return True
        is_rare = english.get(word, 0) < RARE
        return is_rare and bool(
            process.extractOne(word, medicines, scorer=Levenshtein.distance, score_cutoff=1)
        )

    chosen = {word for word in counts if not is_slip(word)}.union(terms)
    for word in english:
        if len(chosen) >= SIZE:
            break
        if WORD.fullmatch(word) and word not in READ_ALOUD:
            chosen.add(word)
    # The root favours rare words: common ones already have their share from the text.
    return {word: english.get(word, RAREST) ** 0.5 for word in chosen}
