import pytest

from models.files import ModelError
from tools.cli.adaptation.resources import NEEDED_GB, training_threads


def meminfo(folder, free_gb):
    (folder / "meminfo").write_text(f"MemTotal: 99000000 kB\nMemAvailable: {int(free_gb * 1e9 / 1024)} kB\n")
    return folder / "meminfo"


def test_a_small_box_says_how_to_make_the_profile_elsewhere(tmp_path):
    with pytest.raises(ModelError, match=r"this machine has 1\.5.*another computer"):
        training_threads(meminfo(tmp_path, 1.5))


def test_a_box_with_just_enough_learns(tmp_path):
    assert training_threads(meminfo(tmp_path, NEEDED_GB + 0.1)) in (1, 2)
