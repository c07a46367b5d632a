"""python -m tools.lab.measure.scoring [TIMES]...    What `score` costs at multiples of the shared text."""

import json
import os
import random
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from models.language.documents import read_text, split_label, text_files
from tools.lab.emulators.running_box import TELECAPTION
from tools.lab.measure.yardstick import SHARED

MISHEARD = "the a and is it that pain no you have of any".split()


def corrupted(words: list[str], rng: random.Random, rate: float) -> list[str]:
    """With as many words changed as left out or added."""
    kept = []
    for word in words:
        if rng.random() < rate:
            kept += rng.choice(
                [[], [rng.choice(MISHEARD)], [rng.choice(MISHEARD)], [word, rng.choice(MISHEARD)]]
            )
        else:
            kept.append(word)
    return kept


def stage(folder: Path, times: int) -> None:
    """Every copy has errors of its own. Both shapes hold the same text."""
    rng = random.Random(0)
    texts = [
        [split_label(line) for line in read_text(path).splitlines()]
        for path in text_files(SHARED / "corpus" / "text")
    ]
    for side, rate in (("reference", 0.0), ("hypothesis", 0.08)):
        (folder / side).mkdir()
        with (folder / f"{side}.txt").open("w") as whole:
            for n, lines in enumerate(texts * times):
                text = "".join(
                    ("P: " if label == "p" else "D: ")
                    + (" ".join(corrupted(said.split(), rng, rate)) if rate else said)
                    + "\n"
                    for label, said in lines
                    if said.strip()
                )
                (folder / side / f"{n}.txt").write_text(text)
                whole.write(text)


def cost(folder: Path, suffix: str) -> str:
    paths = [folder / f"{side}{suffix}" for side in ("reference", "hypothesis")]
    command = [TELECAPTION, "score", "--json"]
    with subprocess.Popen([*command, *paths], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert run.stdout
        found = json.load(run.stdout)
        usage = os.wait4(run.pid, 0)[2]
    return (
        f"{len(found['files']):5,} files  {found['words']:10,} words  WER {found['wer']:.3f}  "
        f"{usage.ru_utime + usage.ru_stime:6.1f} processor seconds  {usage.ru_maxrss // 1024:5} MB"
    )


def measure(times: Annotated[list[int] | None, typer.Argument(min=1, show_default="1 10")] = None) -> None:
    for multiple in times or (1, 10):
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as both:
            stage(Path(scratch), multiple)
            for line in both.map(partial(cost, Path(scratch)), ("", ".txt")):
                typer.echo(f"{multiple:3} times  {line}")


if __name__ == "__main__":
    typer.run(measure)
