"""Learns a doctor's wording, and tests it against the model that it would replace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.clinic.names import ALSO_NAMES, NAME, Scrubber
from models.clinic.profile import Wording, fingerprints_of
from models.files import ModelError
from models.language.classes import Terms, WordClass, casing_of, with_classes
from models.language.documents import Line
from models.language.kneser_ney import estimate
from models.language.mixture import Mixture
from models.language.sources import FOLDS, Source
from models.language.trigram import UNKNOWN, Trigram
from models.language.weights import best_share, perplexity

FEWEST_WORDS = 300
HEAVIEST = 0.5  # so that what the doctor has never said before loses at most half its chance
COMMONEST, KNOWN = 3e-4, 5e-6  # unigram probabilities that about 400 and 8,000 words reach


@dataclass(frozen=True)
class Adapted:
    wording: Wording
    words: int
    before: float  # the held-out perplexity before and after adaptation
    after: float


def adapt(
    lines: Sequence[Line], base: Mixture, terms: Terms, old: Wording | None, on_fold: Callable[[], None]
) -> Adapted:
    known = {
        word for word in (NAME, *base.words_above(KNOWN), *terms) if word.removesuffix("'s") not in ALSO_NAMES
    }
    scrubbed = Scrubber(terms, casing_of(terms), base.words_above(COMMONEST)).doctors_sentences(lines)
    sentences = [[word if word in known else UNKNOWN for word in sentence] for sentence in scrubbed]
    words = sum(map(len, sentences))
    if words < FEWEST_WORDS or len(sentences) < FOLDS:
        raise ModelError(
            f"a profile needs {FEWEST_WORDS} of the doctor's words on {FOLDS} lines, "
            f"and these files have {words:,} on {len(sentences):,}"
        )
    fingerprints = fingerprints_of(sentences)
    is_new = ~np.isin(fingerprints, old.fingerprints if old else [])
    if not is_new.any():
        raise ModelError("the profile has learned every line of these files already, so it stays as it is")

    # Numbers are learned as a class: a doctor's usual dose must not sway what is heard.
    numbers = {
        word: term.word_class.token for word, term in terms.items() if term.word_class is WordClass.NUMBER
    }
    source, lexicon, parts = Source("", True, sentences, [True] * len(sentences)), base.lexicon(terms), []
    for fold in map(source.fold, range(FOLDS)):
        trigram = _estimate(with_classes(source.outside(fold), numbers))
        parts.append(lexicon.probabilities(trigram, lexicon.numbered(sentences[fold])))
        on_fold()
    by_base, by_doctor = base.probabilities(sentences, lexicon), np.concatenate(parts)
    weight = min(best_share(by_base, by_doctor), HEAVIEST)
    before = old.applied_to(base).probabilities(sentences, lexicon) if old else by_base
    after = (1 - weight) * by_base + weight * by_doctor
    tested = np.repeat(is_new, [len(sentence) + 1 for sentence in sentences])
    wording = Wording(_estimate(with_classes(sentences, numbers)), weight, np.unique(fingerprints))
    return Adapted(wording, words, perplexity(before[tested]), perplexity(after[tested]))


def _estimate(sentences: list[list[str]]) -> Trigram:
    return estimate(
        sentences, {word: 1.0 for sentence in [[NAME], *sentences] for word in sentence if word != UNKNOWN}
    )
