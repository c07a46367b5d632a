"""The prototype in ../shared/spike: the same acoustic model, streamed plainly. It is run unchanged."""

import json
import runpy
import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from models.acoustic.checkpoint import TOKENIZER, Checkpoint
from models.files import written_whole
from tools.lab.benchmark.clock import Clock, Shown
from tools.lab.benchmark.turns import TrueTurn, doctors_turns
from tools.lab.measure.yardstick import SHARED

PROGRAMS = SHARED / "spike"
HOP_S = 0.32
SAME_MOMENT_S = 0.001

Printed = tuple[Shown, float]  # a word, and the processor seconds used by then


def prepare(graphs: Path, checkpoint_folder: Path | None) -> None:
    if graphs.exists():
        return
    with TemporaryDirectory(dir=graphs.parent) as download, written_whole(graphs) as draft:
        checkpoint = Checkpoint(checkpoint_folder or Path(download))
        if checkpoint_folder is None:
            checkpoint.download()
        checkpoint.verify()
        draft.mkdir()
        _run("build_onnx.py", checkpoint.folder, draft)
        shutil.copy(checkpoint.folder / TOKENIZER, draft)  # streaming needs no other part of the checkpoint


def caption(graphs: Path, wav: Path, clock: Clock) -> list[Shown]:
    with redirect_stdout(_StampedOutput()) as output, redirect_stderr(StringIO()):
        began = _run("stream.py", graphs, graphs, wav)["began"]  # the time at which it finished loading
    total_s = time.process_time() - began
    printed = [
        (Shown(*(event[name] for name in Shown._fields)), stamp - began)
        for event, stamp in zip(map(json.loads, output.getvalue().splitlines()), output.stamps, strict=True)
    ]
    words = with_compute(printed, doctors_turns(wav), clock)
    clock.work(clock.now, total_s - clock.processor_s)  # counts the work after its last word
    return words


def with_compute(printed: Sequence[Printed], turns: Sequence[TrueTurn], clock: Clock) -> list[Shown]:
    """A pass that shows no word prints nothing, so the passes between two lines share the time evenly."""
    hops = [hop for turn in turns for hop in np.arange(turn.start + 2 * HOP_S, turn.end, HOP_S).tolist()]
    words, heard_by, used_before = [], 0.0, 0.0
    for word, used in printed:
        silent = [hop for hop in hops if heard_by + SAME_MOMENT_S < hop < word.shown - SAME_MOMENT_S]
        for moment in (*silent, word.shown):
            clock.work(moment, (used - used_before) / (len(silent) + 1))
        words.append(word._replace(shown=clock.now))
        heard_by, used_before = word.shown, used
    return words


class _StampedOutput(StringIO):
    """Notes the processor time at the end of each line."""

    def __init__(self) -> None:
        super().__init__()
        self.stamps: list[float] = []

    def write(self, text: str) -> int:
        self.stamps += [time.process_time()] * text.count("\n")
        return super().write(text)


def _run(program: str, *arguments: Path) -> dict[str, Any]:
    """Run a program of the prototype's in this process. It changes sys.argv and sys.path for good."""
    sys.argv[1:] = map(str, arguments)
    sys.path.insert(0, str(PROGRAMS))
    sys.dont_write_bytecode = True  # the shared folder must stay unchanged
    return runpy.run_path(str(PROGRAMS / program), run_name="__main__")
