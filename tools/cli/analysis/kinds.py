"""The kinds of word whose misses are counted apart."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from daemon.text.negations import is_negation
from daemon.text.numbers import NUMBERS
from daemon.text.units import DOSE_UNITS
from models.language.classes import Terms, WordClass
from tools.cli.analysis.error_counts import percent
from tools.cli.analysis.numerals import APART
from tools.cli.analysis.spellings import in_american

Confusions = Counter[tuple[str, str]]  # (said, written), with "" for no word
TITLES = {
    "terms": "Medical terms",
    "drugs": "Drugs",
    "numbers": "Numbers and units",
    "negations": "Negations",
}
NOT_MEDICAL = (WordClass.NAME, WordClass.NUMBER)


@dataclass(frozen=True)
class Misses:
    said: int
    missed: int
    false: int  # written, but not said there
    confusions: Confusions

    @property
    def rate(self) -> float | None:
        return percent(self.missed, self.said)


def misses_by_kind(said: Counter[str], confusions: Confusions, terms: Terms) -> dict[str, Misses]:
    terms = {in_american(word): term for word, term in terms.items()}  # scored words are spelt so
    tests: dict[str, Callable[[str], bool]] = {
        "terms": lambda word: word in terms and terms[word].word_class not in NOT_MEDICAL,
        "drugs": lambda word: word in terms and terms[word].word_class is WordClass.MEDICINE,
        "numbers": lambda word: word in NUMBERS or word in DOSE_UNITS or word == APART,
        "negations": is_negation,
    }
    return {kind: _misses(said, confusions, belongs) for kind, belongs in tests.items()}


def _misses(said: Counter[str], confusions: Confusions, belongs: Callable[[str], bool]) -> Misses:
    return Misses(
        sum(count for word, count in said.items() if belongs(word)),
        sum(count for (word, _), count in confusions.items() if belongs(word)),
        sum(count for (_, word), count in confusions.items() if belongs(word)),
        Counter({pair: count for pair, count in confusions.items() if any(map(belongs, pair))}),
    )
