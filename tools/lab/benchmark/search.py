"""The benchmark's section on search alone, and on OPCP, its language-model look-ahead."""

from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import numpy as np
from jinja2 import StrictUndefined, Template

from daemon.asr.decoder.beam import Graph
from daemon.asr.decoder.look_ahead import LanguageScorer
from daemon.asr.decoder.search import TreeDecoder, greedy_words
from daemon.asr.frontend.encoder import EncoderPass
from daemon.asr.loader import DecoderModels
from models.acoustic.store import ModelStore, default_home
from models.clinic.knowledge import Knowledge
from models.language.text import spoken_words
from models.language.trigram import Trigram, numbered
from tools.lab.benchmark.search_emissions import (
    LIVE_S,
    StoredEmissions,
    live_segments,
    visits_of,
    word_error_rate,
)
from tools.lab.benchmark.search_flashlight import MOST_ACCURATE, QUICK, Flashlight
from tools.lab.benchmark.search_merging import merged
from tools.lab.benchmark.search_opcp import time_opcp
from tools.lab.benchmark.search_probing import bytes_of, hashed, kenlm_probing_bytes
from tools.lab.benchmark.search_timing import Decode, Entrant, race

TEMPLATE = Path(__file__).with_name("search.md.jinja")


@dataclass(frozen=True)
class Standing:
    name: str
    wer: float
    seconds: float


def search_section(wavs: list[Path], folder: Path) -> str:
    store, knowledge = ModelStore(default_home()), Knowledge.shipped()
    pieces, mixture = store.pieces(), knowledge.mixture
    words = DecoderModels.of(knowledge, pieces)
    graph, visits = words.graph, visits_of(wavs, folder, store, words)
    turns, segments = [visit.turns for visit in visits], live_segments(wavs[0], folder)
    if not segments or not any(turns):
        raise ValueError("the doctor says too little in this audio to time search")
    trigram = merged(mixture, mixture.lexicon(knowledge.terms), graph.tables)
    peer, ngrams = Flashlight(trigram, pieces, folder), hashed(graph.tables)
    by_turns = partial(_turn_decoder, pieces, max(map(len, chain(*turns))))
    entrants = {
        "Telecaption, default settings": Entrant(by_turns(graph), graph.tables.cache.clear),
        "flashlight, most accurate": Entrant(peer.decode, partial(peer.set, MOST_ACCURATE)),
        "flashlight, narrowed": Entrant(peer.decode, partial(peer.set, QUICK)),
        "Greedy, with no search": Entrant(lambda turn: [w.text for w in greedy_words(turn, pieces)], list),
    }
    template = Template(TEMPLATE.read_text(), trim_blocks=True, undefined=StrictUndefined)
    return template.render(
        standings=_standings(entrants, visits),
        frames=sum(map(len, chain(*turns))),
        live=time_opcp(graph, ngrams, partial(_segment_decoder, pieces), [segments]),
        offline=time_opcp(graph, ngrams, by_turns, turns),
        live_s=LIVE_S,
        perplexities=_perplexities(words.matcher.language, trigram, visits),
        our_bytes=bytes_of(graph.tables),
        components_bytes=sum(map(kenlm_probing_bytes, mixture.components)),
        merged_bytes=kenlm_probing_bytes(trigram),
        accurate=MOST_ACCURATE,
        quick=QUICK,
        version=version("flashlight-text"),
    )


def _standings(entrants: dict[str, Entrant], visits: list[StoredEmissions]) -> list[Standing]:
    runs = race(list(entrants.values()), [visit.turns for visit in visits], rounds=5)
    return [
        Standing(name, word_error_rate(visits, [list(chain(*each)) for each in run.answers]), run.seconds)
        for name, run in zip(entrants, runs, strict=True)
    ]


def _turn_decoder(pieces: list[str], longest: int, graph: Graph) -> Decode:
    decoder = TreeDecoder(graph, pieces, kept_frames=longest)

    def decode(log_probs: np.ndarray) -> list[str]:
        decoder.begin()
        decoder.decode_step(log_probs, settles=len(log_probs))
        return [hypothesis.text for hypothesis in decoder.hypotheses(final=True)]

    return decode


def _segment_decoder(pieces: list[str], graph: Graph) -> Decode:
    decoder = TreeDecoder(graph, pieces)

    def decode(passes: list[EncoderPass]) -> list[str]:
        decoder.begin()
        for each in passes:
            decoder.decode_step(each.log_probs, each.settles)
            hypotheses = decoder.hypotheses(final=each is passes[-1])
        return [hypothesis.text for hypothesis in hypotheses]

    return decode


def _perplexities(
    language: LanguageScorer, trigram: Trigram, visits: list[StoredEmissions]
) -> tuple[float, float]:
    """The perplexities of the mixture and of the trigram, on the doctors' words."""
    said = [
        spoken_words(" ".join(w.text for w in visit.reference if w.speaker == "doctor")) for visit in visits
    ]
    text, count = numbered(said, trigram.words), sum(map(len, said))
    at = np.flatnonzero(text <= len(trigram.words))  # leaves out the sentence markers
    ours = sum(language.score(words, after=[]) for words in said)
    theirs = trigram.log_probs(text[at - 2], text[at - 1], text[at]).sum()
    return float(np.exp(-ours / count)), float(np.exp(-theirs / count))
