import subprocess

import pytest

from daemon.config import load_config
from hw.device import Control
from tests.support import PROJECT, TELECAPTION


@pytest.mark.parametrize("name", ["telecaption.service", "telecaption-room.service"])
def test_systemd_accepts_the_unit(name, tmp_path):
    text = (PROJECT / "systemd" / name).read_text()
    (tmp_path / name).write_text(text.replace("/opt/telecaption/bin/telecaption", str(TELECAPTION)))
    command = ["systemd-analyze", "verify", "--recursive-errors=no", tmp_path / name]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_the_sample_config_starts_paused_and_can_be_resumed():
    config = load_config(PROJECT / "systemd/config.toml")
    assert config.visit.start_paused
    assert any(Control.PAUSE in settings.controls for _, settings in config.devices())
