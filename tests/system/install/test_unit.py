import re
import subprocess

import pytest

from daemon.config import load_config
from hw.device import Control
from tests.support import PROJECT

UNITS = ["telecaption.service", "telecaption-room.service"]


def analyze(*arguments):
    result = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("name", UNITS)
def test_systemd_accepts_the_unit(name, tmp_path):
    text = (PROJECT / "systemd" / name).read_text()
    (tmp_path / name).write_text(text.replace("/usr/local/bin/", f"{PROJECT}/systemd/"))
    analyze("verify", "--recursive-errors=no", tmp_path / name)


@pytest.mark.parametrize("name", UNITS)
def test_the_unit_scores_at_most_2(name):
    analyze("security", "--offline=true", "--threshold=20", PROJECT / "systemd" / name)


@pytest.mark.parametrize("name", UNITS)
def test_speech_cannot_leave_the_unit(name):
    """The score would stay under 2 without any one of these."""
    settings = dict(re.findall(r"^(\w+)=(.*)", (PROJECT / "systemd" / name).read_text(), re.MULTILINE))
    assert settings["StandardOutput"] == "null"
    assert settings["MemorySwapMax"] == settings["LimitCORE"] == "0"
    assert settings["RestrictAddressFamilies"] == "AF_UNIX"


def test_the_sample_config_starts_paused_and_can_be_resumed():
    config = load_config(PROJECT / "systemd/config.toml")
    assert config.visit.start_paused
    assert any(Control.PAUSE in settings.controls for _, settings in config.devices())
