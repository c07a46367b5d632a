"""What several test files share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from daemon.events import Word
from daemon.units import RATE
from models.language.kneser_ney import estimate
from tools.commands.demo import CONSULTATION
from tools.measure.yardstick import SHARED

PROJECT = Path(__file__).parent.parent
TELECAPTION = Path(sys.executable).with_name("telecaption")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")

DEMO = soundfile.read(CONSULTATION, dtype="float32")[0]
SCRIPT = [line.split(maxsplit=2) for line in CONSULTATION.with_name("script.txt").read_text().splitlines()]
DOCTOR_SAYS = [
    word.strip(".,?").lower() for speaker, _, text in SCRIPT if speaker == "doctor" for word in text.split()
]
GREETING, GREETING_WORDS = DEMO[: int(3.6 * RATE)], DOCTOR_SAYS[:7]  # the doctor's first turn


def texts(events):
    return [event.text for event in events if isinstance(event, Word)]


def telecaption(*arguments, **environment):
    command = [TELECAPTION, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def assert_refused(result, reason):
    assert result.returncode == 1
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    assert reason in line


def lapel_only(sound):
    return np.stack([sound, np.zeros_like(sound)], axis=1).astype(np.float32)


def random_trigram(rng, letters="abc", words=12, sentences=40):
    """Words of up to three letters, so that many are prefixes of others. Some never occur."""
    vocabulary = sorted({"".join(rng.choice(list(letters), rng.integers(1, 4))) for _ in range(words)})
    spoken = [*vocabulary[: len(vocabulary) * 3 // 4 + 1], "zzz"]
    text = [rng.choice(spoken, rng.integers(1, 7)).tolist() for _ in range(sentences)]
    return estimate(text, {word: rng.uniform(0.1, 1) for word in vocabulary})


def as_kenlm(model, folder):
    import kenlm

    path = folder / "model.arpa"
    path.write_text("".join(model.arpa()))
    return kenlm.Model(str(path))
