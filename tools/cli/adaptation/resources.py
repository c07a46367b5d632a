"""What training needs of the machine, and how it keeps out of the way of live captions."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from models.files import ModelError

NEEDED_GB, MOST_THREADS = 5.0, 2
ELSEWHERE = "Or run this command on another computer, and copy the profile here, as docs/voices.md says"


def training_threads(meminfo: Path = Path("/proc/meminfo")) -> int:
    """Refuses at once if this machine cannot train, so that no doctor reads aloud in vain."""
    fields = dict(line.split(":") for line in meminfo.read_text().splitlines())
    free_gb = int(fields["MemAvailable"].split()[0]) * 1024 / 1e9
    if free_gb < NEEDED_GB:
        raise ModelError(
            f"learning a voice needs {NEEDED_GB:g} GB of free memory, "
            f"and this machine has {free_gb:.1f}. Stop other programs. {ELSEWHERE}"
        )
    if not find_spec("torch"):
        raise ModelError(
            "learning a voice needs PyTorch. On a box, run `sudo tools/install --with-adapt`; "
            f"elsewhere, install the project with its [adapt] extra. {ELSEWHERE}"
        )
    return min(MOST_THREADS, len(os.sched_getaffinity(0)))


def yield_to_captions() -> None:
    """From now on this process runs only on an idle core."""
    for thread in Path("/proc/self/task").iterdir():  # each has its own policy, which new ones inherit
        with suppress(ProcessLookupError):
            os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))
