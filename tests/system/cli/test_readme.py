"""The README's commands work as written."""

import re
import subprocess
import sys

from tests.support import PROJECT


def test_the_commands_for_a_recording_work_in_order(tmp_path):
    section = (PROJECT / "README.md").read_text().partition("## Caption a recording")[2]
    commands = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / "tools").symlink_to(PROJECT / "tools")
    result = subprocess.run(["bash", "-e"], input=commands, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "amoxicillin" in (tmp_path / "staged/captions.srt").read_text()
    assert "Patient:" in (tmp_path / "staged/visit.txt").read_text()
    assert "word error rate" in result.stdout.lower()
