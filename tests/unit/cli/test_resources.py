import pytest

from models.files import ModelError
from tools.cli.adaptation.resources import GB_FOR_THREADS, training_threads


def meminfo(folder, free_gb):
    (folder / "meminfo").write_text(f"MemTotal: 99000000 kB\nMemAvailable: {int(free_gb * 1e9 / 1024)} kB\n")
    return folder / "meminfo"


def test_a_small_box_says_how_to_make_the_profile_elsewhere(tmp_path):
    with pytest.raises(ModelError, match=r"this machine has 1\.5.*another computer"):
        training_threads(meminfo(tmp_path, 1.5))


def test_a_box_with_little_to_spare_learns_on_one_thread(tmp_path):
    assert training_threads(meminfo(tmp_path, GB_FOR_THREADS[1] + 0.1)) == 1
