"""The tests of the model, and of the processor that must run it."""

import math
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from daemon.asr.frontend.channel_map import ChannelMap
from daemon.asr.loader import Models, load_models
from daemon.asr.timing import RATE
from hw.audio.recording import Recording
from models.acoustic.store import FETCH_AGAIN, ModelStore
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from models.files import ModelError
from tools.cli.commands.demo import CONSULTATION
from tools.cli.technician.findings import Finding, failed, passed, skipped

MODEL, PROCESSOR = "model", "processor"
MEMORY_NEEDED_KB = 1_100_000
DOCTORS_TURN = slice(30 * RATE, 36 * RATE)  # unbroken speech in the demo, which costs the most
TRIES = 3  # another program may have had the processor for a moment


def check_recognition(
    store: ModelStore, clinic: ClinicFolder, root: Path, *, timed: bool
) -> Iterator[Finding]:
    try:
        store.pieces()
        if not store.is_intact():
            raise ModelError(f"the acoustic model in {store.folder} is damaged; {FETCH_AGAIN}")
        if _is_memory_short(root):  # loading a second model could get the service killed
            reason = "too little memory is free to load it; stop telecaption.service, and check again"
            yield skipped(MODEL, f"its hash is right, but {reason}")
            yield skipped(PROCESSOR, '"model" must pass first')
            return
        models = load_models(store, Knowledge.of(clinic))
    except (ModelError, OSError) as error:
        yield failed(MODEL, str(error))
        yield skipped(PROCESSOR, '"model" must pass first')
        return
    yield passed(MODEL, "its hash is right, and it recognises a known clip")
    yield check_speed(_cost(models) for _ in range(TRIES)) if timed else skipped(PROCESSOR, "as asked")


def check_speed(costs: Iterable[float]) -> Finding:
    """Each cost is the seconds taken for a second of speech. One good try is enough."""
    best = math.inf
    for cost in costs:
        if (best := min(best, cost)) < 1:
            return passed(PROCESSOR, f"a second of speech takes {best:.2f} s")
    return failed(
        PROCESSOR,
        f"a second of speech takes {best:.1f} s, so captions would be late. "
        "Stop other programs, check the cooling and the power supply, or use a faster box",
    )


def _cost(models: Models) -> float:
    blocks = ChannelMap(lapel=0, line=1).blocks(Recording(CONSULTATION))
    speech = np.concatenate([each for each in blocks if each is not None])[DOCTORS_TURN]
    pipeline, began = models.pipeline(), time.perf_counter()
    pipeline.feed(speech)
    return (time.perf_counter() - began) * RATE / len(speech)


def _is_memory_short(root: Path) -> bool:
    memory = root / "proc/meminfo"
    free = re.search(r"MemAvailable: *(\d+)", memory.read_text()) if memory.exists() else None
    return free is not None and int(free[1]) < MEMORY_NEEDED_KB
