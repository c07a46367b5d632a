"""python -m tools.lab.benchmark.search_tuning FOLDER RECORDING.mp3...

Finds flashlight's settings, one at a time, on recordings from train/. FOLDER keeps their emissions.
"""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from daemon.asr.loader import DecoderModels
from models.acoustic.store import ModelStore, default_home
from models.clinic.knowledge import Knowledge
from tools.lab.benchmark.search_emissions import StoredEmissions, visits_of, word_error_rate
from tools.lab.benchmark.search_flashlight import Flashlight, Options
from tools.lab.benchmark.search_merging import merged
from tools.lab.measure.yardstick import stage

FIRST_GUESS = Options(32, 3, 6.0, 0.75, 0.5, -np.inf, False, True, True)
WEIGHTS = {
    "holds_last_piece": (False, True),
    "smears_unigrams": (False, True),
    "word_score": (0.0, 0.5, 1.0, 1.5),
    "lm_weight": (0.35, 0.5, 0.75, 1.0),
    "unknown_score": (-np.inf, -6.0),
    "log_add": (False, True),
}
WIDTHS = {"token_beam": (1, 2, 3, 5), "beam": (4, 8, 16, 32, 100), "threshold": (4.0, 6.0, 10.0)}
NO_WORSE = 0.1  # points of WER


def tune(peer: Flashlight, visits: list[StoredEmissions]) -> tuple[Options, Options]:
    """The most accurate settings, and the narrowest that are about as good."""

    @cache
    def wer(options: Options) -> float:
        peer.set(options)
        began = time.process_time()
        texts = [[word for turn in visit.turns for word in peer.decode(turn)] for visit in visits]
        seconds, errors = time.process_time() - began, word_error_rate(visits, texts)
        print(f"{errors:.2f}% in {seconds:.2f} s: {options}", flush=True)
        return errors

    def best(choices: list[Options]) -> Options:
        return min(choices, key=wer)

    def first_good(choices: list[Options]) -> Options:
        return next(each for each in choices if wer(each) <= wer(accurate) + NO_WORSE)

    accurate = _each_in_turn(_each_in_turn(FIRST_GUESS, WEIGHTS, best), {**WEIGHTS, **WIDTHS}, best)
    return accurate, _each_in_turn(accurate, WIDTHS, first_good)


def _each_in_turn(
    options: Options, values: Mapping[str, Sequence[Any]], choose: Callable[[list[Options]], Options]
) -> Options:
    for name in values:
        options = choose([options._replace(**{name: value}) for value in values[name]])
    return options


def main(folder: Path, *recordings: Path) -> None:
    store, knowledge = ModelStore(default_home()), Knowledge.shipped()
    words = DecoderModels.of(knowledge, store.pieces())
    visits = visits_of([stage("office", each, folder) for each in recordings], folder, store, words)
    model = merged(knowledge.mixture, knowledge.mixture.lexicon(knowledge.terms), words.graph.tables)
    print("MOST_ACCURATE = {}\nQUICK = {}".format(*tune(Flashlight(model, store.pieces(), folder), visits)))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
