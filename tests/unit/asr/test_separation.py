import numpy as np
import pytest
from scipy.signal import oaconvolve

from daemon.asr.frontend.activity import speaker_by_channel
from daemon.asr.frontend.endpointer import ENDING_PAUSES, LEAD_IN
from daemon.asr.frontend.separation import EchoSeparator, EnergySeparator
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import Speaker
from tests.support import DEMO, GREETING, lapel_only

LINE = DEMO[: len(DEMO) // WINDOW * WINDOW, 1].reshape(-1, WINDOW)
PATIENT = np.tile(LINE[LINE.any(axis=1)].ravel(), 2)[: 30 * RATE]  # the demo's patient, without waiting
PATIENT_AFTER_QUIET = np.concatenate([np.zeros(RATE), PATIENT])


def echo_of(line, seed=0, delay_s=0.1, gain=0.7):
    rng = np.random.default_rng(seed)
    tail = rng.standard_normal(4000) * np.exp(-np.arange(4000) / 700)
    response = np.concatenate([np.zeros(int(delay_s * RATE)), [1], 0.6 * tail / np.linalg.norm(tail)])
    return gain * oaconvolve(line, response)[: len(line)]


def room(lapel, line):
    noise = np.random.default_rng(0).normal(0, [0.002, 0.0001], (len(line), 2))
    return (np.stack([lapel, line], axis=1) + noise).astype(np.float32)


def separate(rule, sound):
    windows = [rule.separate(*sound[at : at + WINDOW].T) for at in range(0, len(sound) - WINDOW + 1, WINDOW)]
    return [speaker_by_channel(each.activity) for each in windows], np.concatenate(
        [each.sound for each in windows]
    )[rule.lag :]


def doctor_windows(sound):
    return sum(speaker.includes_doctor for speaker in separate(EchoSeparator(), sound)[0])


@pytest.mark.parametrize(("delay_s", "gain"), [(0.005, 0.1), (0.04, 0.3), (0.18, 0.7), (0.45, 2)])
def test_echo_is_never_the_doctor_even_before_the_room_is_learned(delay_s, gain):
    line = PATIENT_AFTER_QUIET[: 12 * RATE]
    assert doctor_windows(room(echo_of(np.tanh(6 * line) / 6, delay_s=delay_s, gain=gain), line)) == 0


@pytest.mark.parametrize(
    "before", [{"seed": 1}, {"gain": 0.1}, {"gain": 0}], ids=["moved", "turned up", "switched on"]
)
def test_a_room_that_changes_passes_for_the_doctor_too_briefly_to_make_words(before):
    line = PATIENT_AFTER_QUIET
    lapel = np.where(np.arange(len(line)) < 15 * RATE, echo_of(line, **before), echo_of(line))
    assert doctor_windows(room(lapel, line)) <= 2


def test_the_doctor_is_kept_over_the_patient_and_the_echo_is_not():
    line, doctor = PATIENT_AFTER_QUIET, np.zeros(len(PATIENT_AFTER_QUIET))
    during = slice(20 * RATE, 20 * RATE + len(GREETING))
    doctor[during] = GREETING[:, 0]
    echo = echo_of(np.tanh(6 * line) / 6)
    speakers, sound = separate(EchoSeparator(), room(doctor + echo, line))
    _, alone = separate(EchoSeparator(), room(doctor, 0 * line))
    assert speakers.count(Speaker.BOTH) >= 12
    assert np.var((sound - alone)[during]) < np.var(echo[during]) / 20


@pytest.mark.parametrize("gain", [0.1, 10**0.5])
def test_the_microphones_gain_changes_no_label(gain):
    assert separate(EchoSeparator(), DEMO * np.float32([gain, 1]))[0] == separate(EchoSeparator(), DEMO)[0]


def test_the_energy_rule_gives_double_talk_to_the_patient():
    assert set(separate(EchoSeparator(), DEMO)[0]) == set(Speaker)
    assert set(separate(EnergySeparator(), DEMO)[0]) == set(Speaker) - {Speaker.BOTH}


def test_noises_on_the_line_do_not_hide_the_doctor():
    sound = np.tile(GREETING, (3, 1))
    noisy, is_on = sound.copy(), np.arange(len(sound)) % (3 * RATE) > RATE // 2
    noisy[:, 1] = np.random.default_rng(0).normal(0, np.where(is_on, 0.002, 0.0001))
    assert doctor_windows(noisy) == doctor_windows(sound) > 50


@pytest.mark.parametrize("doctor_gain", [1, 0.2])
def test_the_echo_of_a_noisy_far_room_neither_passes_for_the_doctor_nor_hides_one(doctor_gain):
    doctor = doctor_gain * np.concatenate([np.zeros(15 * RATE), *[GREETING[:, 0]] * 3])
    line = np.random.default_rng(1).normal(0, 0.01, len(doctor))
    line[: 9 * RATE] += PATIENT_AFTER_QUIET[: 9 * RATE]
    noisy, calm = (
        np.array([speaker.includes_doctor for speaker in separate(EchoSeparator(), sound)[0]])
        for sound in (room(doctor + echo_of(line), line), room(doctor, 0 * line))
    )
    assert not noisy[100:150].any()
    in_record = np.convolve(noisy, np.ones(LEAD_IN + 1 + ENDING_PAUSES))[LEAD_IN:][: len(calm)] > 0
    assert calm.sum() > 40
    assert in_record[calm].all()


def test_the_threshold_follows_a_fan_that_starts_and_stops():
    rng = np.random.default_rng(0)
    lapel = np.concatenate([rng.normal(0, 0.001, 5 * RATE), rng.normal(0, 0.1, 60 * RATE), GREETING[:, 0]])
    speakers, _ = separate(EchoSeparator(), lapel_only(lapel))
    assert set(speakers[400:650]) == {Speaker.PAUSE}
    assert speakers[650:].count(Speaker.DOCTOR) >= 0.9 * doctor_windows(GREETING)


def test_an_offset_on_either_channel_is_no_voice():
    line = PATIENT_AFTER_QUIET[: 8 * RATE]
    assert doctor_windows(room(echo_of(line) + 0.02, line - 0.02)) == 0


@pytest.mark.parametrize("rule", [EchoSeparator, EnergySeparator])
@pytest.mark.parametrize("leak_db", [-40, -60])
def test_crosstalk_from_the_lapel_to_the_line_does_not_hide_the_doctor(rule, leak_db):
    leaky = GREETING[:, :1] * np.float32([1, 10 ** (leak_db / 20)])
    heard = sum(speaker.includes_doctor for speaker in separate(rule(), leaky)[0])
    assert heard == doctor_windows(GREETING)


@pytest.mark.parametrize("seed", range(12))
def test_no_mix_of_silence_and_sudden_sound_deafens_it(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(100, 12_000, 12)
    gains = rng.choice([0, 0, 1e-7, 1e-4, 1, 20], (12, 2)) if seed % 2 else [[1, 0], [1, 1]] * 6
    chaos = DEMO[4 * RATE :][: lengths.sum()] * np.repeat(gains, lengths, axis=0)
    sound = np.concatenate([chaos.clip(-1, 1), *[GREETING] * 2]).astype(np.float32)
    with np.errstate(all="raise", under="ignore"):
        speakers, cleaned = separate(EchoSeparator(), sound)
    assert np.isfinite(cleaned).all()
    assert speakers[-36:].count(Speaker.DOCTOR) >= 0.9 * doctor_windows(GREETING)
