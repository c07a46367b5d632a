import os
import re
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import soundfile

from daemon.asr.timing import RATE
from daemon.common.errors import REFUSALS
from tests.support import DEMO, GREETING, GREETING_WORDS, PROJECT, assert_refused, needs_shared, words_of
from tools.lab.benchmark import turns
from tools.lab.benchmark.audio import stage_audio
from tools.lab.benchmark.clock import Clock
from tools.lab.benchmark.contenders import Contender, ContenderRole, contenders
from tools.lab.benchmark.contest import compete
from tools.lab.benchmark.trial import run_trial
from tools.lab.measure.yardstick import ReferenceWord, Staged

HEADER = "start\tend\tspeaker\ttext\n"
DOCTOR = f"0.5\t3.4\tdoctor\t{' '.join(GREETING_WORDS)}\n"
PATIENT = "4.2\t5.5\tpatient\thello\n"


@pytest.fixture
def recording(tmp_path):
    soundfile.write(tmp_path / "visit.flac", DEMO[: 6 * RATE].sum(axis=1), RATE)
    (tmp_path / "visit.tsv").write_text(HEADER + DOCTOR + PATIENT)
    return tmp_path / "visit.flac"


@pytest.fixture
def wav(tmp_path):
    Staged(GREETING, [ReferenceWord(0.5, 3.4, "doctor", "hello")]).write(tmp_path / "staged.wav")
    return tmp_path / "staged.wav"


def benchmark(folder, *arguments):
    options = ["--folder", folder / "cache", "--output", folder / "page.md"]
    command = [sys.executable, "-m", "tools.lab.benchmark", *arguments, *options]
    return subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=False)


@needs_shared
def test_one_command_measures_us_and_excuses_a_peer_that_cannot_run(recording, tmp_path):
    result = benchmark(tmp_path, recording, "--only=telecaption", "--only=spike", "--checkpoint", tmp_path)
    assert result.returncode == 0
    assert "Traceback" not in result.stderr
    page = (tmp_path / "page.md").read_text()
    [row] = re.findall(r"\| Telecaption \| The whole call, live \|(.*)\|", page)
    wer, _, _, _, processor_s, _, peak_gb = row.split("|")
    assert float(wer) < 30
    assert float(processor_s) > 0
    assert float(peak_gb) > 0.3
    assert "| Streaming prototype | No result: " in page
    assert "| `status`, with a running room | " in page
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")


@needs_shared
def test_a_run_that_measures_nothing_leaves_the_page_alone(recording, tmp_path):
    (tmp_path / "page.md").write_text("figures")
    result = benchmark(tmp_path, recording, "--only=spike", "--checkpoint", tmp_path)
    assert result.returncode == 1
    assert "nothing was measured" in result.stderr
    assert (tmp_path / "page.md").read_text() == "figures"


@needs_shared
def test_a_missing_recording_is_refused(tmp_path):
    assert_refused(benchmark(tmp_path, tmp_path / "absent.mp3"), "absent.mp3 does not exist")


@needs_shared
@pytest.mark.parametrize("words", ["", DOCTOR + PATIENT, HEADER + DOCTOR, HEADER + DOCTOR + PATIENT + "x\n"])
def test_a_bad_reference_is_refused(recording, tmp_path, words):
    recording.with_suffix(".tsv").write_text(words)
    with pytest.raises(REFUSALS, match=r"visit\.tsv must give"):
        stage_audio([recording], None, tmp_path)


def test_a_missing_peer_and_a_crash_each_get_an_excuse(wav):
    entered = {
        ContenderRole.SPIKE: Contender("Missing", "", ("numpy", "not-a-package"), print),
        ContenderRole.POCKETSPHINX: Contender("Crashing", "", (), print, prepare=partial(os._exit, 1)),
        ContenderRole.WHISPER_BASE: Contender("Failing", "", (), partial(turns.turn_by_turn, recognise=Path)),
    }
    standings = compete(entered, [wav], 2, print)
    assert not standings.results
    assert standings.failures[ContenderRole.SPIKE] == "not-a-package is not installed"
    assert "terminated abruptly" in standings.failures[ContenderRole.POCKETSPHINX]
    assert "ndarray" in standings.failures[ContenderRole.WHISPER_BASE]


def test_peak_memory_is_the_trials_own(wav):
    ballast = np.ones(300_000_000, np.uint8)
    cost = run_trial(partial(turns.turn_by_turn, recognise=str), wav, wav.with_suffix(".jsonl"))
    assert 0.01 < cost.peak_gb < ballast.nbytes / 1e9


@pytest.mark.parametrize(("part", "module"), [("pocketsphinx",) * 2, ("whisper-base", "faster_whisper")])
def test_an_offline_peer_hears_the_greeting(wav, part, module):
    cache = PROJECT / "staged/benchmark"
    if not find_spec(module) or (part == "whisper-base" and not (cache / "whisper-base-int8").exists()):
        pytest.skip(f"needs {part}")
    words = contenders(cache)[ContenderRole(part)].caption(wav, Clock())
    assert len(set(words_of(" ".join(word.text for word in words))) & set(GREETING_WORDS)) >= 4
