"""The acoustic model's log-probabilities that search is measured on, and the errors made on them."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from daemon.acoustics.passes import Pass
from daemon.assembly import WordModels
from daemon.transcript.scribe import Scribe
from daemon.units import RATE
from models.acoustic.network import Network
from models.acoustic.store import ModelStore
from models.files import save_arrays, sha256_of, stored_arrays
from tools.benchmark.turns import doctors_turns
from tools.measure.yardstick import Said, Staged, scorer
from tools.train.replays import PASSES, make_passes

FORMAT = 1
LIVE_S = 240


@dataclass(frozen=True)
class Visit:
    turns: list[np.ndarray]
    reference: list[Said]


def visits_of(wavs: list[Path], folder: Path, store: ModelStore, words: WordModels) -> list[Visit]:
    """One pass of each of the doctor's true turns. A recording that `folder` holds is not heard again."""
    network = cache(lambda: Network(store, threads=1))
    folder.mkdir(parents=True, exist_ok=True)
    visits = []
    for wav in wavs:
        staged, path = Staged.read(wav), folder / f"{wav.stem}-{sha256_of(wav)[:12]}-{store.folder.name}.npz"
        if not path.exists():
            scribe, lapel = Scribe(network(), words), staged.sound[:, 0].astype(np.float32)
            heard = (
                scribe.hear(lapel[int(start * RATE) : int(end * RATE)]).log_probs
                for start, end in doctors_turns(wav)
            )
            save_arrays(path, FORMAT, {f"turn_{n}": turn for n, turn in enumerate(heard)})
        with stored_arrays(path, "file of emissions", [FORMAT]) as stored:
            turns = [np.ascontiguousarray(stored[name], np.float32) for name in stored if name != "format"]
        visits.append(Visit(turns, staged.words))
    return visits


def live_records(wav: Path, folder: Path) -> list[list[Pass]]:
    """The passes of each record, as captioning runs them on a recording's first LIVE_S seconds."""
    start = folder / "live.wav"
    Staged.read(wav).first(LIVE_S).write(start)
    make_passes(start)  # anew each time, since the hops are the product's to change
    records: list[list[Pass]] = [[]]
    for heard in pickle.loads(start.with_suffix(PASSES).read_bytes()):
        if heard.new_pass:
            records[-1].append(heard.new_pass)
        if heard.ends_record:
            records.append([])
    return [record for record in records if record]


def word_error_rate(visits: Sequence[Visit], texts: Sequence[Sequence[str]]) -> float:
    """The yardstick's, given the words found in each visit."""
    references = ([word._asdict() for word in visit.reference] for visit in visits)
    untimed = {"type": "word", "start": 0, "end": 0, "shown": 0}
    events = ([{**untimed, "text": text} for text in each] for each in texts)
    return scorer()["score"](list(zip(references, events, strict=True)))["wer"]
