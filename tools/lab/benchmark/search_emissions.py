"""The acoustic model's log-probabilities that search is measured on, and the errors made on them."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from daemon.asr.frontend.encoder import EncoderPass, OfflineEncoder
from daemon.asr.frontend.endpointer import Segment
from daemon.asr.loader import DecoderModels
from daemon.asr.timing import RATE
from models.acoustic.network import AcousticModel
from models.acoustic.store import ModelStore
from models.arrays import save_arrays, stored_arrays
from models.files import sha256_of
from tools.lab.benchmark.turns import doctors_turns
from tools.lab.measure.yardstick import ReferenceWord, Staged, scorer
from tools.lab.train.replays import PASSES, make_passes

FORMAT = 1
LIVE_S = 240


@dataclass(frozen=True)
class StoredEmissions:
    turns: list[np.ndarray]
    reference: list[ReferenceWord]


def visits_of(
    wavs: list[Path], folder: Path, store: ModelStore, words: DecoderModels
) -> list[StoredEmissions]:
    """The emissions of each of the doctor's true turns, cached in `folder`."""
    network = cache(lambda: AcousticModel(store, threads=1))
    folder.mkdir(parents=True, exist_ok=True)
    visits = []
    for wav in wavs:
        staged, path = Staged.read(wav), folder / f"{wav.stem}-{sha256_of(wav)[:12]}-{store.folder.name}.npz"
        if not path.exists():
            encoder, lapel = OfflineEncoder(network()), staged.sound[:, 0].astype(np.float32)
            heard = (
                whole.with_blank_penalty().log_probs
                for start, end in doctors_turns(wav)
                if (whole := encoder.encode(Segment(lapel[int(start * RATE) : int(end * RATE)], start)))
            )
            save_arrays(path, FORMAT, {f"turn_{n}": turn for n, turn in enumerate(heard)})
        with stored_arrays(path, "file of emissions", [FORMAT]) as stored:
            turns = [np.ascontiguousarray(stored[name], np.float32) for name in stored if name != "format"]
        visits.append(StoredEmissions(turns, staged.words))
    return visits


def live_segments(wav: Path, folder: Path) -> list[list[EncoderPass]]:
    """Each segment's encoder passes, as live captioning runs them on a recording's first LIVE_S seconds."""
    start = folder / "live.wav"
    Staged.read(wav).first(LIVE_S).write(start)
    make_passes(start)  # never cached, since the product's hops may change
    segments: list[list[EncoderPass]] = [[]]
    for heard in pickle.loads(start.with_suffix(PASSES).read_bytes()):
        if heard.new_pass:
            segments[-1].append(heard.new_pass)
        if heard.ends_segment:
            segments.append([])
    return [segment for segment in segments if segment]


def word_error_rate(visits: Sequence[StoredEmissions], texts: Sequence[Sequence[str]]) -> float:
    """The yardstick's word error rate, given the words found in each visit."""
    references = ([word._asdict() for word in visit.reference] for visit in visits)
    untimed = {"type": "word", "start": 0, "end": 0, "shown": 0}
    events = ([{**untimed, "text": text} for text in each] for each in texts)
    return scorer()["score"](list(zip(references, events, strict=True)))["wer"]
