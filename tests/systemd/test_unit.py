import subprocess

from tests.support import PROJECT, TELECAPTION


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "telecaption.service"
    text = (PROJECT / "systemd" / unit.name).read_text()
    unit.write_text(text.replace("/opt/telecaption/bin/telecaption", str(TELECAPTION)))
    command = ["systemd-analyze", "verify", "--recursive-errors=no", unit]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
