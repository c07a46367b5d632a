"""Measures word confidence, doubt marks and alternatives: python -m tools.lab.measure.confidence --help"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import soundfile
import typer

from daemon.asr.loader import DecoderModels
from daemon.protocol.events import Event, Unclear, Word
from tools.lab.measure.yardstick import align, read_reference, scorer, stage, with_zeros_spelt
from tools.lab.train.replays import STORED, replay, shipped_decoder_models, store_passes

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

FALSE_ALARMS = 0.03  # of right words, as in the paper


def captions(wavs: list[Path], decoding: DecoderModels) -> dict[Path, list[Word]]:
    """A stretch that is marked as unclear is a doubtful word with no text."""
    return {wav: list(_words_of(replay(wav, decoding.streaming_decoder()))) for wav in wavs}


def _words_of(events: Iterable[Event]) -> Iterator[Word]:
    for event in events:
        if isinstance(event, Word):
            yield event
        elif isinstance(event, Unclear):
            yield Word("", event.start, event.start, event.shown, 0.0, doubtful=True)


def rating_figures(shown: dict[Path, list[Word]]) -> dict[str, Any]:
    references = ([word._asdict() for word in read_reference(wav)] for wav in shown)
    pairs = list(zip(references, ([asdict(word) for word in each] for each in shown.values()), strict=True))
    found = scorer()["score"](pairs)
    wrong = (found["sub"] + found["ins"]) / (100 - found["del"] + found["ins"])
    error_rate = wrong * (100 - found["caught_at_3"]) + (1 - wrong) * 100 * FALSE_ALARMS
    kept = {name: found[name] for name in ("wer", "auc", "nce", "caught_at_3", "unrated")}
    return kept | {"confidence_error_rate": round(error_rate, 2)}


def doubt_figures(shown: dict[Path, list[Word]]) -> dict[str, float]:
    """A number or a drug is wrong if it is missed or false, and flagged if a word in its place is."""
    counts: Counter[str] = Counter()
    spoken, vital = scorer()["spoken"], scorer()["NUMBER"] | scorer()["DRUGS"]
    for wav, words in shown.items():
        alignment = align(with_zeros_spelt(read_reference(wav)), [word.text for word in words])
        counts["alerts"] += sum(word.doubtful for word in words)
        for n, is_right in alignment.is_right.items():
            if is_right and vital.intersection(spoken(words[n].text)):
                counts.update(right_vital=1, right_vital_flagged=words[n].doubtful)
        for said, instead, between in alignment.slips:
            wrong = max(sum(each in vital for each in said), sum(each in vital for each, _ in instead))
            marks = sum(words[n].doubtful for _, n in instead) + sum(not each.text for each in words[between])
            counts["wrong_vital"] += wrong
            counts["wrong_vital_flagged"] += min(wrong, marks)
            offered = {each for _, n in instead for rival in words[n].rivals for each in spoken(rival)}
            counts["substituted"] += (substituted := min(len(said), len(instead)))
            counts["right_among_rivals"] += min(substituted, sum(each in offered for each in said))
    return {"minutes": round(sum(soundfile.info(wav).duration for wav in shown) / 60, 1), **counts}


def measure(
    scene: str,
    recordings: Annotated[list[Path], typer.Argument(help="From the shared corpus, such as dev/*.mp3.")],
) -> None:
    """Print how well confidence, alerts and rivals do."""
    wavs = store_passes([stage(scene, each, STORED / scene) for each in recordings])
    shown = captions(wavs, shipped_decoder_models())
    print(json.dumps(rating_figures(shown) | doubt_figures(shown)))


if __name__ == "__main__":
    typer.run(measure)
