"""Times the commands that must answer at once. To run it alone: python -m tools.lab.benchmark.startup"""

import subprocess
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tools.lab.emulators.running_box import TELECAPTION, RunningBox

RUNS, TARGET_S = 11, 0.3


def startup_section() -> str:
    with (
        TemporaryDirectory() as folder,
        closing(RunningBox(Path(folder), "[visit]\nstart_paused = false", {})) as box,
    ):
        status = ["status", "--control", str(box.control)]
        rows = [_row("`--help`", ["--help"]), _row("`--version`", ["--version"])]
        rows.append(_row("`status`, with no room", status))
        box.room.start()
        rows.append(_row("`status`, with a running room", status))
    about = f"Wall-clock seconds of `telecaption`, over {RUNS} runs. The target is under {TARGET_S} s."
    return "\n".join(["## Start-up", "", about, "", "| Command | Median | Slowest |", "|---|--:|--:|", *rows])


def _row(name: str, arguments: list[str]) -> str:
    seconds = []
    for _ in range(RUNS):
        began = time.perf_counter()
        result = subprocess.run([TELECAPTION, *arguments], capture_output=True, text=True, check=False)
        seconds.append(time.perf_counter() - began)
        if result.stderr:  # `status` exits with 2 for a fault, so the exit status cannot show a crash
            raise OSError(f"{name} failed: {result.stderr}")
    return f"| {name} | {median(seconds):.3f} | {max(seconds):.3f} |"


if __name__ == "__main__":
    print(startup_section())
