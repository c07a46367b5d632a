"""What `telecaption adapt` gains on a speaker's other sentences: python -m tools.lab.measure.adaptation"""

import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from models.acoustic.store import ModelStore
from tools.lab.emulators.running_box import TELECAPTION
from tools.lab.measure import yardstick
from tools.lab.measure.yardstick import SHARED, Staged
from tools.lab.speech.clips import Clip, clips_of, in_turn, on_lapel
from tools.lab.train.adapter_speech import unadapted_store

ACCENTS = sorted(SHARED.glob("corpus/accents/dev/*.mp3"))
POOLED_SENTENCES, OWN_SENTENCES = 7, 12  # of each speaker's 20. Seven from each make five minutes of speech


class Case(NamedTuple):
    learned: list[Path]
    tested: list[Path]


def pooled(folder: Path, _: Sequence[Path]) -> Iterator[Case]:
    yield _accents(ACCENTS, POOLED_SENTENCES, folder)


def single(folder: Path, _: Sequence[Path]) -> Iterator[Case]:
    return (_accents([speaker], OWN_SENTENCES, folder) for speaker in ACCENTS)


def doctor(folder: Path, interviews: Sequence[Path]) -> Iterator[Case]:
    """Learns from the first interview, and tests on the rest, which should have the same doctor."""
    first, *rest = (yardstick.stage("office", each, folder) for each in interviews)
    yield Case([first], rest)


def _accents(speakers: Sequence[Path], count: int, folder: Path) -> Case:
    def written(clips: list[Clip], name: str) -> Path:
        on_lapel(in_turn(clips, pause_s=1.0)).write(wav := folder / f"{name}.wav")
        return wav

    case = Case([], [])
    for speaker in speakers:
        clips = list(clips_of(speaker))
        case.learned.append(written(clips[:count], f"learned-{speaker.stem}"))
        case.tested.append(written(clips[count:], f"tested-{speaker.stem}"))
    return case


def _figures(case: Case, clinic: Path) -> dict[str, Any]:
    def wer(*options: str) -> float:
        def replay(wav: Path) -> None:
            files = str(wav), f"--events={wav.with_suffix('.jsonl')}", f"--clinic-dir={clinic}"
            subprocess.run([TELECAPTION, "replay", *files, *options], capture_output=True, check=True)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(replay, case.tested))
        return yardstick.score(case.tested, ".jsonl")["wer"]

    began = time.monotonic()
    said = subprocess.check_output(
        [TELECAPTION, "adapt", "it", *case.learned, "--clinic-dir", clinic], text=True
    )
    seconds, is_kept = time.monotonic() - began, (clinic / "it.profile").exists()
    rows = [row for wav in case.learned for row in Staged.read(wav).words if row.speaker == "doctor"]
    return {
        "speech_s": round(sum(row.end - row.start for row in rows)),
        "learning_s": round(seconds),
        "peak_gb": round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9, 2),
        "its_own_test": said.partition(": ")[2].strip(),
        "before": wer(),
        "after": wer("--profile", "it") if is_kept else None,
    }


TRIALS: dict[str, Callable[[Path, Sequence[Path]], Iterator[Case]]] = {
    each.__name__: each for each in (pooled, single, doctor)
}


def measure(
    trial: Annotated[str, typer.Argument(help=f"One of {', '.join(TRIALS)}.")],
    interviews: Annotated[
        list[Path] | None, typer.Argument(help="For `doctor`: two or more of one doctor's.")
    ] = None,
    unadapted: Annotated[bool, typer.Option(help="Start from Parakeet without the shipped adapter.")] = False,
) -> None:
    """Adapt through the command, and print the WER of live captions before and after."""
    if trial not in TRIALS or (trial == "doctor") != (len(interviews or ()) > 1):
        raise typer.BadParameter("give pooled, single, or doctor with two or more interviews")
    with tempfile.TemporaryDirectory() as scratch:
        if unadapted:
            ModelStore(Path(scratch)).folder.symlink_to(unadapted_store().folder.resolve())
            os.environ["TELECAPTION_MODEL_DIR"] = scratch
        for n, case in enumerate(TRIALS[trial](Path(scratch), interviews or ())):
            print(json.dumps(_figures(case, Path(scratch, f"clinic-{n}"))), flush=True)


if __name__ == "__main__":
    typer.run(measure)
