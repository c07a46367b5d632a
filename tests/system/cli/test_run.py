"""`telecaption run`, through real ALSA."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
import soundfile

from daemon.asr.timing import RATE
from tests.support import DEMO, DOCTOR_SAYS, assert_refused, telecaption, words_of
from tools.lab.emulators.running_box import TELECAPTION


@contextmanager
def running(card, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [TELECAPTION, "run", *arguments], env=os.environ | card.environment, **pipes
    ) as process:
        try:
            assert process.stderr.readline().startswith("Ready")
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(("device", "lapel", "line"), [("room", 0, 1), ("floats", 1, 0)])
def test_a_live_call_is_captioned_until_ctrl_c(virtual_card, device, lapel, line, tmp_path):
    soundfile.write(tmp_path / "call.wav", DEMO[: int(14.2 * RATE), [lapel, line]], RATE)
    with running(
        virtual_card, f"--device={device}", f"--lapel-channel={lapel}", f"--line-channel={line}"
    ) as process:
        virtual_card.play(tmp_path / "call.wav")
        process.send_signal(signal.SIGINT)
        captions, complaints = process.communicate(timeout=120)
    assert words_of(captions)[:13] == DOCTOR_SAYS[:13]  # the turns on either side of the patient's first
    assert (process.returncode, complaints) == (0, "")


@pytest.mark.parametrize(("fault", "reason"), [(signal.SIGKILL, "unplugged"), (signal.SIGSTOP, "no sound")])
def test_a_card_that_vanishes_or_hangs_ends_the_run_with_one_line(virtual_card, fault, reason):
    with running(virtual_card, "--device=room") as process:
        virtual_card.server.send_signal(fault)
        assert "words may be missing" in process.stdout.readline()
        assert reason in process.stderr.readline()
        virtual_card.server.kill()  # or closing the device waits half a minute for a stopped server
        assert process.communicate(timeout=120) == ("", "")
    assert process.returncode == 1


def test_a_missing_device_gets_one_line():
    assert_refused(telecaption("run", "--device", "hw:CARD=Absent"), "cannot capture")
