import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr

from daemon.asr.frontend.encoder import LONGEST_PASS
from daemon.asr.frontend.endpointer import Segment, SegmentBuffer
from daemon.asr.offline.conversation import segments_of, transcribe
from daemon.asr.offline.crosstalk import regrouped
from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.asr.offline.setups import SetupKind, setup_of, setup_of_pair
from daemon.asr.timing import FRAME, RATE, WINDOW
from daemon.protocol.events import Speaker
from hw.audio.recording import Recording
from hw.errors import DeviceError
from tests.support import DEMO, GREETING, GREETING_WORDS, SCRIPT, texts, words_of

DOCTOR, PATIENT = Speaker.DOCTOR, Speaker.PATIENT
PATIENTS_VOICE = DEMO[:, 1]
IS_PATIENTS_TURN = (
    np.convolve(np.abs(DEMO[::160, 1]) > 0.01, np.ones(70), "same").repeat(160)[: len(DEMO)] > 0
)
DOCTORS_VOICE = np.where(IS_PATIENTS_TURN, 0, DEMO[:, 0])
FIRST_TURNS = int(8.8 * RATE)  # one each
FIRST_WORDS = {DOCTOR: words_of(SCRIPT[0][2]), PATIENT: words_of(SCRIPT[1][2])}


def two_microphones(doctor=DOCTORS_VOICE, patient=PATIENTS_VOICE, crosstalk=0.18):
    voices = np.stack([doctor, patient], axis=1)
    noise = np.random.default_rng(0).normal(0, 3e-4, voices.shape)
    return voices + crosstalk * np.roll(voices[:, ::-1], 60, axis=0) + noise


@pytest.fixture
def recorded(tmp_path):
    def record(sound, name="a.wav", rate=RATE):
        soundfile.write(tmp_path / name, soxr.resample(sound, RATE, rate), rate)
        return Recording(tmp_path / name)

    return record


def words_by_speaker(setup, models, **choices):
    turns = transcribe(setup.source.blocks(), setup.separators(**choices), models)
    return {
        who: words_of(" ".join(turn.text for turn in turns if turn.speaker is who)) for who in FIRST_WORDS
    }


@pytest.mark.parametrize("seed", range(10))
def test_records_hold_all_speech_at_its_true_time_and_are_never_too_long(seed):
    rng = np.random.default_rng(seed)
    is_spoken = np.repeat(np.arange(20) % 2, rng.choice([1, 5, 9, 30, 450], 20))
    sound = rng.normal(size=(len(is_spoken), WINDOW))
    buffer = SegmentBuffer(20)
    records = [
        buffer.accept_audio(window, is_speech=bool(label))
        for window, label in zip(sound, is_spoken, strict=True)
    ]
    heard = np.zeros(sound.size, bool)
    for record in filter(None, [*records, buffer.close()]):
        span = slice(at := round(record.start * RATE), at + len(record.sound))
        assert np.array_equal(record.sound, sound.ravel()[span])
        assert len(record.sound) <= 201 * WINDOW
        assert heard[span].sum() < 2 * FRAME
        heard[span] = True
    assert heard[is_spoken.repeat(WINDOW) > 0].all()


def test_unbroken_speech_is_cut_at_its_quietest_moment():
    sound, buffer = np.ones((200, WINDOW)), SegmentBuffer(20)
    sound[130:133] = 0.5
    [record] = filter(None, (buffer.accept_audio(window, is_speech=True) for window in sound))
    assert 13.0 < len(record.sound) / RATE < 13.3


def test_blocks_of_any_size_regroup_to_the_same_samples():
    blocks = np.split(np.arange(1000), np.sort(np.random.default_rng(0).integers(0, 1000, 12)))
    groups = list(regrouped(blocks, 70))
    assert [len(each) for each in groups] == [70] * 14 + [20]
    assert np.array_equal(np.concatenate(groups), np.arange(1000))


@pytest.mark.parametrize(
    ("sound", "kind"),
    [
        (DEMO, SetupKind.LINE),
        (two_microphones(crosstalk=0), SetupKind.LINE),
        (two_microphones(), SetupKind.MICROPHONES),
        (two_microphones() * [0.1, 1], SetupKind.MICROPHONES),
        (two_microphones(crosstalk=0.8), SetupKind.MONO),
        (DEMO[:, [0, 0]], SetupKind.MONO),
    ],
)
def test_the_wiring_is_found_from_the_sound(sound, kind, recorded):
    assert setup_of(recorded(sound)).kind is kind


def test_a_wrong_wiring_is_never_taken_in_silence(recorded):
    swapped = recorded(DEMO[:, ::-1])
    with pytest.raises(DeviceError, match="--doctor-channel 1"):
        setup_of(swapped)
    assert setup_of(swapped, doctor=1, patient=0).note == ""
    assert "swapped" in setup_of(swapped, SetupKind.LINE).note
    assert "microphone on each" in setup_of(recorded(two_microphones()), SetupKind.LINE).note
    assert "lapel" in setup_of(recorded(DEMO), SetupKind.MICROPHONES).note


def test_two_files_are_one_visit_only_if_they_hear_each_other(recorded):
    left, right = two_microphones().T
    doctors = recorded(left)
    pair = setup_of_pair(doctors, recorded(right[2 * RATE : -RATE], "b.flac", 44_100))
    assert pair.source.offset_s == pytest.approx(-2, abs=0.02)
    assert pair.survey.into_doctors
    assert pair.survey.into_patients
    assert sum(map(len, pair.source.blocks())) == pytest.approx(len(left), abs=2)
    assert setup_of_pair(doctors, recorded(right[::-1], "other.wav")) is None
    assert setup_of_pair(doctors, recorded(left, "copy.flac")) is None


def test_the_gate_keeps_each_voice_out_of_the_others_channel(recorded, models):
    setup = setup_of(recorded(two_microphones()[:FIRST_TURNS] * [1, 0.2]))
    assert words_by_speaker(setup, models) == FIRST_WORDS
    assert "coughing" in words_by_speaker(setup, models, gate=False)[DOCTOR]


def test_both_speakers_keep_their_words_when_they_speak_at_once(recorded, models):
    early = np.roll(PATIENTS_VOICE[:FIRST_TURNS], -2 * RATE)
    doctor = np.where(np.arange(FIRST_TURNS) < 3.6 * RATE, DOCTORS_VOICE[:FIRST_TURNS], 0)
    heard = words_by_speaker(setup_of(recorded(two_microphones(doctor, early))), models)
    heard[DOCTOR] = [word for word in heard[DOCTOR] if word != "unclear"]  # for the patient's voice there
    assert heard == FIRST_WORDS


def test_a_record_longer_than_one_pass_loses_no_word(models):
    sound = np.tile(GREETING[:, 0], 8)
    assert len(sound) > LONGEST_PASS * FRAME
    scribe = OfflineRecogniser(models)
    assert scribe.recognise(Segment(sound[:100], 0)) == scribe.recognise(Segment(np.zeros(RATE), 0)) == []
    words = scribe.recognise(Segment(sound, 100)) + scribe.close()
    assert texts(words) == GREETING_WORDS * 8
    assert 100 < words[0].start < 101
    assert 127 < words[-1].end < 129


def test_memory_does_not_grow_with_length(recorded):
    setup = setup_of(recorded(two_microphones()))
    blocks = list(setup.source.blocks())

    def peak(repeats):
        tracemalloc.start()
        assert sum(1 for _ in segments_of((each.copy() for each in blocks * repeats), setup.separators()))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)  # loads the kernels
    assert peak(3) < 1.3 * peak(1)
