import numpy as np
import pytest

from models.acoustic.speech_statistics import SHIPPED_STATISTICS, SpeechStatistics
from models.confidence.model import SHIPPED_CONFIDENCE, ConfidenceModel
from models.punctuation.model import SHIPPED_PUNCTUATION, Punctuation
from models.sound_kinds import SHIPPED_SOUND_KINDS, SoundClassifier
from models.spelling.mishearing import SHIPPED_MISHEARING, LetterConfusions
from tools.lab.train import export


@pytest.mark.parametrize(
    ("load", "save", "shipped"),
    [
        (ConfidenceModel.load, export.save_confidence, SHIPPED_CONFIDENCE),
        (Punctuation.shipped, export.save_punctuation, SHIPPED_PUNCTUATION),
        (SoundClassifier.load, export.save_sound_kinds, SHIPPED_SOUND_KINDS),
        (LetterConfusions.shipped, export.save_mishearing, SHIPPED_MISHEARING),
    ],
)
def test_a_shipped_model_is_saved_as_it_was(load, save, shipped, tmp_path):
    save(load(), tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as saved, np.load(shipped) as original:
        np.testing.assert_equal(dict(saved), dict(original))


def test_the_shipped_speech_statistics_are_saved_as_they_were(tmp_path):
    export.save_speech_statistics(SpeechStatistics.shipped(), tmp_path / "statistics.json")
    assert (tmp_path / "statistics.json").read_text() == SHIPPED_STATISTICS.read_text()
