import subprocess
import sys

import pytest

from models.files import folder_locked
from tests.support import PROJECT


def test_a_folder_s_lock_excludes_others_until_released_and_leaves_no_file(tmp_path):
    with folder_locked(tmp_path), pytest.raises(BlockingIOError), folder_locked(tmp_path, wait=False):
        pass
    with folder_locked(tmp_path, wait=False):
        assert not list(tmp_path.iterdir())


def test_errors_and_paths_import_without_numpy():
    code = "import sys, hw.errors, models.files, models.clinic.folder; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT) == b"False\n"
