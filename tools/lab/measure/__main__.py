"""Measures captions of staged recordings: python -m tools.lab.measure --help"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

import json
import math
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial, reduce
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.protocol.events import json_line
from daemon.protocol.ids import TranscriptId
from daemon.protocol.recogniser import NoRoom, OpenTranscript
from daemon.recogniser.live import caption_live, paced
from daemon.settings import Separation
from hw.audio.recording import Recording
from tools.cli.options import ready_models, wire_recording
from tools.lab.measure import yardstick
from tools.lab.measure.decoding import decode_each_way
from tools.lab.measure.punctuation import punctuation_figures
from tools.lab.measure.rates import rate_figures
from tools.lab.measure.rooms import ROOMS, SILENT, SPOKEN_IN
from tools.lab.measure.trials import TRIALS
from tools.lab.measure.yardstick import Staged
from tools.lab.speech.clips import on_lapel

ALL_ROOMS = "rooms"
ALONE = "alone"  # for a recording with no patient, such as those of accents/
NAMES = [*TRIALS, ALONE, *ROOMS, ALL_ROOMS]
ROOM_FIGURES = {"words": "Words", "wer": "WER", "del": "Deleted", "ins": "Inserted", "leaked": "Leaked"}


def stage(trial: str, recordings: list[Path], folder: Path, seconds: float | None, join: bool) -> list[Path]:
    folder /= trial
    folder.mkdir(parents=True, exist_ok=True)
    if trial in ROOMS:
        trials = [ROOMS[trial].stage(recording, seconds) for recording in recordings]
    elif trial == ALONE:
        trials = [on_lapel(Staged.read(recording)) for recording in recordings]
    else:
        scene, change = TRIALS[trial]
        trials = [change(Staged.read(yardstick.stage(scene, recording, folder))) for recording in recordings]
    wavs = [folder / f"{recording.stem}.wav" for recording in recordings]
    if join:
        wavs, trials = [folder / "joined.wav"], [reduce(Staged.then, trials)]
    for wav, staged in zip(wavs, trials, strict=True):
        (staged.first(seconds) if seconds else staged).write(wav)
    return wavs


def caption_in_real_time(wavs: list[Path], separation: Separation, transcript: bool) -> None:
    """As `replay --realtime` does. With `transcript`, the patient is recognised too, for the load alone."""
    models, room = (
        ready_models(None),
        NoRoom(OpenTranscript(TranscriptId(0), -math.inf) if transcript else None),
    )
    offline = partial(OfflineRecogniser, models.for_patient())
    for wav in wavs:
        recording = Recording(wav)
        blocks = paced(wire_recording(recording).blocks(recording))
        events = caption_live(models.pipeline(separation), blocks, threading.Event(), room, offline)
        wav.with_suffix(".live").write_text("".join(map(json_line, events)))


def print_rooms(figures_of: Callable[[str], dict[str, Any]]) -> None:
    """A Markdown table, with each row as soon as it is known."""
    heads = ["Room", *ROOM_FIGURES.values(), "Leaked with the doctor silent"]
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    for room in SPOKEN_IN:
        spoken, silent = figures_of(room), figures_of(room + SILENT)
        cells = [f"`{room}`", *(spoken[figure] for figure in ROOM_FIGURES), silent["leaked"]]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def delay_by_third(wavs: list[Path]) -> list[float]:
    """The median delay in the first, middle and last third of the recordings."""
    medians = []
    for third in range(3):
        for wav in wavs:
            lines = wav.with_suffix(".live").read_text().splitlines(keepends=True)
            words = [line for line in lines if json.loads(line)["type"] == "word"]
            wav.with_suffix(".third").write_text("".join(words[len(words) * third // 3 :][: len(words) // 3]))
        medians.append(yardstick.score(wavs, ".third")["delay_p50"])
    return medians


def measure(
    trial: Annotated[str, typer.Argument(help=f"{', '.join(NAMES)}. The last is a table of all rooms.")],
    recordings: Annotated[list[Path], typer.Argument(help="From the shared corpus, such as dev/*.mp3.")],
    seconds: Annotated[float | None, typer.Option(help="Keep only this much of each trial.")] = None,
    join: Annotated[bool, typer.Option("--join", help="Play them as one recording.")] = False,
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Use `telecaption replay --realtime`.")
    ] = False,
    transcript: Annotated[
        bool,
        typer.Option("--transcript", help="With --realtime, recognise the patient too, as for a visit's."),
    ] = False,
    other_lm: Annotated[Path | None, typer.Option(help="Also give the WER with this model.")] = None,
    stored_passes: Annotated[
        bool,
        typer.Option(
            "--stored-passes",
            help="Use the last run's acoustic passes, where the sound is the same. "
            "Wrong after any change to separation or the model.",
        ),
    ] = False,
    separation: Separation = Separation.ECHO,
    folder: Path = Path("staged"),
) -> None:
    """Stage recordings, caption them, and print the yardstick's figures."""
    if trial not in NAMES:
        raise typer.BadParameter(f"the trials are {', '.join(NAMES)}")
    if missing := [
        each for each in recordings if not (each.is_file() and each.with_suffix(".tsv").is_file())
    ]:
        raise typer.BadParameter(f"{missing[0]} must be a recording with its .tsv beside it")
    decode = partial(decode_each_way, separation=separation, other_lm=other_lm, stored_passes=stored_passes)

    def caption(trial: str) -> list[Path]:
        wavs = stage(trial, recordings, folder, seconds, join)
        if realtime:
            caption_in_real_time(wavs, separation, transcript)
        else:
            with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
                list(pool.map(decode, wavs))
        return wavs

    events = ".live" if realtime else ".jsonl"
    if trial == ALL_ROOMS:
        print_rooms(lambda room: yardstick.score(caption(room), events))
        return
    wavs = caption(trial)
    figures = yardstick.score(wavs, events) | punctuation_figures(wavs, events) | rate_figures(wavs, events)
    if realtime:
        figures["delay_p50_by_third"] = delay_by_third(wavs)
    else:
        figures["greedy_wer"] = yardstick.score(wavs, ".greedy")["wer"]
        if other_lm:
            figures["other_lm_wer"] = yardstick.score(wavs, ".other")["wer"]
    print(json.dumps(figures))


if __name__ == "__main__":
    typer.run(measure)
