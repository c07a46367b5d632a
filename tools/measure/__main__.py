"""python -m tools.measure --help"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

import json
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial, reduce
from pathlib import Path
from typing import Annotated

import typer

from daemon.separation.rules import Separation
from tools.measure import yardstick
from tools.measure.decoding import decode_each_way
from tools.measure.questions import question_figures
from tools.measure.rates import rate_figures
from tools.measure.trials import TRIALS
from tools.measure.yardstick import Staged
from tools.running_box import TELECAPTION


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
    trial: Annotated[str, typer.Argument(help=", ".join(TRIALS))],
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
    separation: Separation = Separation.ECHO,
    folder: Path = Path("staged"),
) -> None:
    """Stage recordings, caption them, and print the yardstick's figures."""
    if trial not in TRIALS:
        raise typer.BadParameter(f"the trials are {', '.join(TRIALS)}")
    scene, change = TRIALS[trial]
    wavs = [yardstick.stage(scene, recording, folder / trial) for recording in recordings]
    trials = [change(Staged.read(wav)) for wav in wavs]
    if join:
        wavs, trials = [folder / trial / "joined.wav"], [reduce(Staged.then, trials)]
    for wav, staged in zip(wavs, trials, strict=True):
        (staged.first(seconds) if seconds else staged).write(wav)

    if realtime:
        replay = [TELECAPTION, "replay", "--realtime", *["--transcript-load"] * transcript]
        for wav in wavs:
            command = [
                *replay,
                "--separation",
                separation,
                "--events",
                str(wav.with_suffix(".live")),
                str(wav),
            ]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        events, more = ".live", {"delay_p50_by_third": delay_by_third(wavs)}
    else:
        with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
            list(pool.map(partial(decode_each_way, separation=separation, other_lm=other_lm), wavs))
        events, more = ".jsonl", {"greedy_wer": yardstick.score(wavs, ".greedy")["wer"]}
        if other_lm:
            more["other_lm_wer"] = yardstick.score(wavs, ".other")["wer"]
    figures = yardstick.score(wavs, events) | question_figures(wavs, events) | rate_figures(wavs, events)
    print(json.dumps(figures | more))


if __name__ == "__main__":
    typer.run(measure)
