import numpy as np

from daemon.asr.frontend.features import MelStream, Normaliser
from models.acoustic.speech_statistics import SpeechStatistics
from tests.support import GREETING

SPEECH = GREETING[:, 0]


def normalise(sound):
    return Normaliser(SpeechStatistics.shipped()).normalise(MelStream().add(sound))


def test_spectra_do_not_depend_on_how_the_sound_is_cut():
    stream = MelStream()
    in_parts = np.concatenate([stream.add(part) for part in np.split(SPEECH, [401, 2000, 2777, 30_001])])
    np.testing.assert_allclose(in_parts, MelStream().add(SPEECH), rtol=1e-5)


def test_features_do_not_depend_on_gain():
    np.testing.assert_allclose(normalise(SPEECH / 100), normalise(SPEECH), atol=1e-3)


def test_a_muted_microphone_does_not_move_the_speech_beside_it():
    alone, muted = normalise(SPEECH), normalise(np.pad(SPEECH, (0, len(SPEECH) // 2)))
    assert abs((muted[: len(alone)] - alone).mean()) < 0.15
    assert np.isfinite(normalise(0 * SPEECH)).all()
