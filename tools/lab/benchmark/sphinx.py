"""pocketsphinx, a Gaussian-mixture recogniser of the kind that the 2006 paper used."""

from pathlib import Path

import numpy as np

from daemon.asr.timing import RATE
from tools.lab.benchmark.clock import Clock, Shown
from tools.lab.benchmark.turns import turn_by_turn


def caption(wav: Path, clock: Clock) -> list[Shown]:
    from pocketsphinx import Decoder

    decoder = Decoder(samprate=RATE, loglevel="FATAL")

    def recognise(lapel: np.ndarray) -> str:
        decoder.start_utt()
        # Its model was trained on features that were normalised over whole utterances.
        decoder.process_raw((lapel * 32767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        return best.hypstr if (best := decoder.hyp()) else ""

    return turn_by_turn(wav, clock, recognise)
