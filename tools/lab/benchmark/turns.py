"""The doctor's true turns, which the peers are given and Telecaption must find."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from daemon.asr.timing import RATE
from tools.lab.benchmark.clock import Clock, Shown

LEAD_IN_S, LEAD_OUT_S = 0.3, 0.2  # as the spike cuts them


class TrueTurn(NamedTuple):
    start: float
    end: float


def doctors_turns(wav: Path) -> list[TrueTurn]:
    rows = [line.split("\t") for line in wav.with_suffix(".tsv").read_text().splitlines()[1:]]
    is_dialogue = any(row[2] != "doctor" for row in rows)  # or else each row is a sentence
    turns = [list(turn) for _, turn in groupby(rows, lambda row: row[2] if is_dialogue else row)]
    spoken = [turn for turn in turns if turn[0][2] == "doctor"]
    return [
        TrueTurn(max(0, float(turn[0][0]) - LEAD_IN_S), float(turn[-1][1]) + LEAD_OUT_S) for turn in spoken
    ]


def turn_by_turn(wav: Path, clock: Clock, recognise: Callable[[np.ndarray], str]) -> list[Shown]:
    """Offline recognition: a turn's words all wait for its end, and then for `recognise`."""
    words = []
    for turn in doctors_turns(wav):
        sound, _ = soundfile.read(
            wav, start=int(turn.start * RATE), stop=int(turn.end * RATE), dtype="float32"
        )
        with clock.step(turn.end):
            text = recognise(sound[:, 0])
        words += [Shown(word, *turn, clock.now) for word in text.split()]
    return words
