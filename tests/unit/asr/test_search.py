from functools import cache
from itertools import groupby, product

import numpy as np
import pytest

from daemon.asr.decoder.beam import BLOCK, HYPOTHESIS, BeamSettings, _likely_symbols, advance
from daemon.asr.decoder.look_ahead import look_ahead, next_history
from daemon.asr.decoder.search import TreeDecoder, build_graph
from daemon.asr.decoder.tree import OFF_TREE, ROOT, walk
from daemon.asr.frontend.recent_frames import KEPT_FRAMES
from models.language.kneser_ney import estimate
from models.language.mixture import Mixture
from tests.support import frames_of, kenlm_scorer, random_mixture

PIECES = ["▁a", "▁ba", "▁", "a", "b"]
UNPRUNED = BeamSettings(language_weight=0.6, word_bonus=0.7, beam=1e9, piece_beam=1e9, most_hypotheses=4000)


def decoder_for(mixture, terms, pieces=PIECES, settings=UNPRUNED):
    return TreeDecoder(build_graph(mixture, mixture.lexicon(terms), pieces, settings), pieces)


def random_frames(rng, count):
    return np.log(rng.dirichlet(np.full(len(PIECES) + 1, 0.5), count) + 1e-9).astype(np.float32)


def decode(decoder, log_probs):
    decoder.begin()
    decoder.decode_step(log_probs, settles=len(log_probs))
    return [hypothesis.text for hypothesis in decoder.hypotheses(final=True)]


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


def plain_beams(graph, log_probs):
    """Each frame's outlooks, from a search that scores every candidate before it drops any."""
    tree, tables, settings, blank = graph.tree, graph.tables, graph.settings, len(PIECES)

    def priced(history, span):
        return settings.language_weight * look_ahead(tables, history, span) + settings.word_bonus

    def node_of(word):
        return walk(tree, ROOT, np.array([ord(letter) for letter in word], np.int32))

    def promised(history, word):
        spelt, node = priced(history, tables.unknown_word) + settings.letter_score * len(word), node_of(word)
        return (
            0
            if not word
            else spelt
            if node == OFF_TREE
            else max(spelt, priced(history, tables.span_of[node]))
        )

    def followed(score, history, word, piece):
        if piece.startswith("▁") and word:
            is_known = node_of(word) != OFF_TREE and tree.ends_word[node_of(word)]
            token = tree.first_word[node_of(word)] if is_known else tables.unknown_word
            score += priced(history, token) + (0 if is_known else settings.letter_score * len(word))
            history, word = next_history(tables, history, token), ""
        return score, history, word + piece.removeprefix("▁")

    beam = [(0, 0, tables.first_history, "", blank)]
    for row in log_probs.astype(float):
        likely = [n for n in np.argsort(-row[:-1]) if row[n] > row.max() - settings.piece_beam]
        merged = {}
        for (_, *old, last), symbol in product(beam, [*likely[: settings.most_pieces], blank]):
            score, history, word = old if symbol in (blank, last) else followed(*old, PIECES[symbol])
            new = (score + row[symbol] + promised(history, word), score + row[symbol], history, word, symbol)
            key = history, node_of(word), symbol
            merged[key] = max(new, merged.get(key, new))
        ranked = sorted(merged.values(), reverse=True)[: settings.most_hypotheses]
        beam = [each for each in ranked if each[0] >= ranked[0][0] - settings.beam]
        yield [outlook for outlook, *_ in beam]


@pytest.mark.parametrize(("seed", "bonus"), [(0, 1.0), (1, 1.0), (2, 3.0), (3, 3.0), (4, -1.0)])
def test_dropping_candidates_early_keeps_the_same_beams(seed, bonus):
    rng = np.random.default_rng(seed)
    settings = BeamSettings(word_bonus=bonus, beam=2.0, piece_beam=2.5, most_hypotheses=8, most_pieces=3)
    mixture, terms = random_mixture(rng, letters="ab")
    graph, log_probs = build_graph(mixture, mixture.lexicon(terms), PIECES, settings), random_frames(rng, 25)
    beams, sizes = np.zeros((26, settings.most_hypotheses), HYPOTHESIS), np.ones(26, np.int64)
    beams[0]["history"], beams[0]["symbol"] = graph.tables.first_history, len(PIECES)
    advance(graph, beams, sizes, 0, log_probs)
    outlooks = beams["acoustic"] + beams["language"] + beams["look_ahead"]
    for frame, expected in enumerate(plain_beams(graph, log_probs), 1):
        assert outlooks[frame, : sizes[frame]] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_open_frames_leave_no_trace_once_they_are_heard_again(seed):
    rng = np.random.default_rng(seed)
    decoder = decoder_for(*random_mixture(rng, letters="ab"), settings=BeamSettings())
    log_probs = random_frames(rng, 3 * KEPT_FRAMES)
    whole = decode(decoder, log_probs)
    decoder.begin()
    for settled in np.split(log_probs[:-30], np.sort(rng.integers(0, len(log_probs) - 30, 40))):
        decoder.decode_step(np.concatenate([settled, random_frames(rng, 23)]), settles=len(settled))
    decoder.decode_step(log_probs[-30:], settles=0)
    assert len(whole) > 10
    assert [hypothesis.text for hypothesis in decoder.hypotheses(final=True)] == whole


@pytest.mark.parametrize("seed", range(3))
def test_the_likely_symbols_are_those_that_sorting_gives(seed):
    symbols = np.empty(6, np.int64)
    for row in np.random.default_rng(seed).normal(0, 4, (50, 3 * BLOCK + 7)).astype(np.float32):
        pieces = [n for n in np.argsort(-row[:-1]) if row[n] > row.max() - 3.0][:5]
        expected = sorted([*pieces, len(row) - 1], key=lambda n: -row[n])
        assert symbols[: _likely_symbols(row, 3.0, symbols)].tolist() == expected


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
    decoder = decoder_for(Mixture([model], np.ones(1), {}), {}, CLINIC_PIECES, BeamSettings())
    assert decode(decoder, frames_of(CLINIC_PIECES, *frames)) == words.split()
