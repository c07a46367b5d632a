from functools import cache
from itertools import groupby, product

import numpy as np
import pytest

from daemon.search.beam import Settings
from daemon.search.decoder import KEPT_FRAMES, TreeDecoder, build_graph
from models.language.kneser_ney import estimate
from models.language.mixture import Mixture
from tests.support import frames_of, kenlm_scorer, random_mixture

PIECES = ["▁a", "▁ba", "▁", "a", "b"]
UNPRUNED = Settings(language_weight=0.6, word_bonus=0.7, beam=1e9, piece_beam=1e9, most_hypotheses=4000)


def decoder_for(mixture, terms, pieces=PIECES, settings=UNPRUNED):
    return TreeDecoder(build_graph(mixture, mixture.lexicon(terms), pieces, settings), pieces)


def random_frames(rng, count):
    return np.log(rng.dirichlet(np.full(len(PIECES) + 1, 0.5), count) + 1e-9).astype(np.float32)


def decode(decoder, log_probs):
    decoder.begin()
    decoder.hear(log_probs, settles=len(log_probs))
    return [guess.text for guess in decoder.guesses(final=True)]


def exhaustive(log_probs, lexicon, reference):
    """Scores every sequence of symbols, with kenlm for the language model."""

    @cache
    def language(text):
        strangers = "".join(word for word in text.split() if word not in lexicon.words)
        score = UNPRUNED.language_weight * sum(reference(text.split()))
        return score + UNPRUNED.word_bonus * len(text.split()) + UNPRUNED.letter_score * len(strangers)

    best, rows = {}, log_probs.tolist()
    for path in product(range(len(PIECES) + 1), repeat=len(rows)):
        letters = "".join(PIECES[symbol] for symbol, _ in groupby(path) if symbol < len(PIECES))
        text = " ".join(letters.replace("▁", " ").split())
        score = sum(row[symbol] for row, symbol in zip(rows, path, strict=True)) + language(text)
        best[text] = max(score, best.get(text, -np.inf))
    return max(best, key=best.get).split()


@pytest.mark.parametrize("seed", range(5))
def test_search_finds_what_an_exhaustive_one_does(seed):
    rng = np.random.default_rng(seed)
    mixture, terms = random_mixture(rng, letters="ab", words=8)
    decoder, lexicon = decoder_for(mixture, terms), mixture.lexicon(terms)
    reference = kenlm_scorer(mixture, lexicon)
    for _ in range(4):
        log_probs = random_frames(rng, 6)
        assert decode(decoder, log_probs) == exhaustive(log_probs, lexicon, reference)


@pytest.mark.parametrize("seed", range(5))
def test_open_frames_leave_no_trace_once_they_are_heard_again(seed):
    rng = np.random.default_rng(seed)
    decoder = decoder_for(*random_mixture(rng, letters="ab"), settings=Settings())
    log_probs = random_frames(rng, 3 * KEPT_FRAMES)
    whole = decode(decoder, log_probs)
    decoder.begin()
    for settled in np.split(log_probs[:-30], np.sort(rng.integers(0, len(log_probs) - 30, 40))):
        decoder.hear(np.concatenate([settled, random_frames(rng, 23)]), settles=len(settled))
    decoder.hear(log_probs[-30:], settles=0)
    assert len(whole) > 10
    assert [guess.text for guess in decoder.guesses(final=True)] == whole


CLINIC_PIECES = ["▁take", "▁met", "▁me", "t", "op", "rol", "ol", "a", "pro", "▁to", "▁two", "▁pills"]


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        (["▁met", "op", "rol", "ol"], "metoprolol"),
        (["▁me", "t", "t", "op", "", "rol", "ol"], "metoprolol"),
        (["▁take", "▁met", "a", "pro", "ol"], "take metaprool"),
        (["▁take", {"▁to": 0.6, "▁two": 0.4}, "▁pills"], "take two pills"),
        (["▁two", "", "▁two", "▁two"], "two two"),
        (["", "", ""], ""),
    ],
)
def test_what_search_spells(frames, words):
    text = [["take", "two", "pills"], ["take", "metoprolol"], ["to", "take"]] * 5
    model = estimate(text, dict.fromkeys(["take", "two", "to", "pills", "metoprolol"], 1))
    decoder = decoder_for(Mixture([model], np.ones(1), {}), {}, CLINIC_PIECES, Settings())
    assert decode(decoder, frames_of(CLINIC_PIECES, *frames)) == words.split()
