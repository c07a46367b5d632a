import numpy as np
import pytest

from models.acoustic.adapter import LowRank
from models.clinic.profile import Profile
from models.files import ModelError

DOWN, UP = np.ones((4, 1024)), np.ones((3072, 4))


def test_a_voice_alone_is_a_whole_profile(tmp_path):
    Profile(adapter={"0.attention.in": LowRank(DOWN, UP)}).save(path := tmp_path / "lee.profile")
    np.testing.assert_array_equal(Profile.load(path).adapter["0.attention.in"].up, UP)


@pytest.mark.parametrize(
    ("name", "down", "up"),
    [
        ("24.attention.in", DOWN, UP),
        ("0.attention.out", DOWN, UP),
        ("0.attention.in", DOWN[:2], UP),
        ("0.attention.in", DOWN[0], UP),
        ("0.attention.in", DOWN * np.nan, UP),
    ],
)
def test_a_voice_that_does_not_fit_the_model_is_refused(tmp_path, name, down, up):
    Profile(adapter={name: LowRank(down, up)}).save(path := tmp_path / "lee.profile")
    with pytest.raises(ModelError, match=r"lee\.profile is not a whole profile"):
        Profile.load(path)
