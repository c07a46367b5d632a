"""Each fault is made from the demo, and must be named as itself and as nothing else."""

import numpy as np
import pytest

from daemon.asr.timing import RATE
from daemon.settings import CaptureSettings
from hw.errors import DeviceError
from tests.support import DEMO
from tools.cli.technician.findings import Verdict
from tools.cli.technician.matching import Input, lapel_and_line
from tools.cli.technician.signal_analysis import channels_of
from tools.cli.technician.sound import SOUND_TESTS, check_sound

NEAR, FAR = DEMO[int(30.2 * RATE) : int(36.2 * RATE)], DEMO[int(3.4 * RATE) : int(9.4 * RATE)]
TIME = np.arange(len(NEAR)) / RATE
HISS = np.random.default_rng(0).standard_normal(len(NEAR)) * 1e-3
HUM = {
    mains: sum(0.02 / n * np.sin(2 * np.pi * (mains + 0.04) * n * TIME) for n in (1, 2, 3))
    for mains in (50, 60)
}
VOICE = FAR[:, 1]


def later(sound, seconds):
    return np.roll(sound, int(seconds * RATE))


def rewired(change):
    return [np.stack(change(*take.T), axis=1).astype(np.float32) for take in (NEAR, FAR)]


def with_echo(echo, line=VOICE):
    return [NEAR, np.stack([echo + HISS, line], axis=1).astype(np.float32)]


def judged(takes, **capture):
    findings = check_sound(*channels_of(*takes), CaptureSettings(**capture))
    assert tuple(each.test for each in findings) == SOUND_TESTS
    return findings


SOUND_ROOMS = {
    "the demo": lambda: [NEAR, FAR],
    "a headset": lambda: with_echo(0),
    "a faint lapel": lambda: rewired(lambda lapel, line: (lapel / 20, line)),
    "a loudspeaker louder than the doctor": lambda: with_echo(2 * later(VOICE, 0.05)),
    "a television": lambda: with_echo(later(VOICE, 0.5) / 2),
    "crosstalk": lambda: rewired(lambda lapel, line: (lapel, line + lapel / 300)),
    "an offset and faint hum": lambda: rewired(lambda lapel, line: (lapel + 0.1 + HUM[50] / 30, line)),
    "a far end that interrupts": lambda: [NEAR + FAR * (TIME < 1.5)[:, None], FAR],
}


@pytest.mark.parametrize("room", SOUND_ROOMS)
def test_a_sound_room_passes_every_test(room):
    assert [each for each in judged(SOUND_ROOMS[room]()) if each.verdict is not Verdict.PASSED] == []


@pytest.mark.parametrize(
    ("test", "words", "change"),
    [
        ("channels", "swapped", lambda lapel, line: (line, lapel)),
        ("channels", "swapped", lambda lapel, line: (line / 10 + HISS / 10, lapel * 3)),
        ("channels", "same sound", lambda lapel, line: (lapel + line, -(lapel + line) / 2)),
        ("channels", "same sound", lambda lapel, line: (line, line)),
        ("doctor on the line", "0 ms later", lambda lapel, line: (lapel, line + lapel / 4)),
        ("doctor on the line", "300 ms later", lambda lapel, line: (lapel, line + later(lapel, 0.3) / 4)),
        ("microphone", "dead", lambda lapel, line: (0 * lapel, line)),
        ("microphone", "noise but no voice", lambda lapel, line: (100 * HISS, line)),
        ("microphone", "clips", lambda lapel, line: (np.clip(20 * lapel, -1, 1), line)),
        ("microphone", "clips", lambda lapel, line: (np.clip(lapel, -0.05, 0.05), line)),
        ("line", "dead while the loudspeaker plays", lambda lapel, line: (lapel, HISS / 10)),
        ("line", "too faint", lambda lapel, line: (lapel, line / 30)),
        ("line", "clips", lambda lapel, line: (lapel, np.clip(20 * line, -1, 1))),
        ("hum", "lapel has 50 Hz", lambda lapel, line: (lapel + HUM[50], line)),
        ("hum", "line has 60 Hz", lambda lapel, line: (lapel, line + HUM[60])),
        ("hum", "60 Hz", lambda lapel, line: (lapel + 20 * HUM[60], line + 20 * HUM[60])),
    ],
)
def test_a_wiring_fault_is_named_once(test, words, change):
    [failure] = [each for each in judged(rewired(change)) if each.has_failed]
    assert failure.test == test
    assert words in failure.detail


@pytest.mark.parametrize(
    ("words", "echo", "line"),
    [
        ("too late", later(VOICE, 1.1) / 2, VOICE),
        ("after its own echo", VOICE / 2, later(VOICE, 0.2)),
        ("too distorted", later(np.tanh(200 * VOICE), 0.05) / 8, VOICE),
        ("does not carry", NEAR[:, 0] / 2, VOICE),
        ("does not carry", later(VOICE, 0.05) / 2, VOICE * (TIME < 3)),
    ],
)
def test_echo_that_cannot_be_cancelled_is_explained(words, echo, line):
    [failure] = [each for each in judged(with_echo(echo, line)) if each.has_failed]
    assert failure.test == "echo"
    assert words in failure.detail


def test_the_energy_rule_needs_a_headset():
    assert 'separation = "echo"' in judged(with_echo(later(VOICE, 0.4)), separation="energy")[-1].detail
    assert judged(with_echo(0), separation="energy")[-1].verdict is Verdict.PASSED


def test_sidetone_is_found_though_a_second_card_is_read_early():
    takes = rewired(lambda lapel, line: (lapel, later(line + lapel / 4, -0.01)))
    assert [each.test for each in judged(takes, line_device="b") if each.has_failed] == ["doctor on the line"]


def test_silence_does_not_vouch_for_the_channels():
    verdicts = {each.test: each.verdict for each in judged([0 * NEAR, 0 * FAR])}
    assert verdicts["channels"] is verdicts["echo"] is Verdict.SKIPPED
    assert verdicts["microphone"] is verdicts["line"] is Verdict.FAILED


def matched(change):
    return lapel_and_line({Input("card", n): each for n, each in enumerate(channels_of(*rewired(change)))})


def test_the_lapel_and_the_line_are_found_among_other_inputs():
    def inputs(lapel, line):
        camera = 3 * (lapel + line / 2)  # the loudest of all, and it hears both ends
        return camera, lapel / 100, line / 100, HISS, line, lapel

    assert matched(inputs) == (Input("card", 5), Input("card", 4))


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("no input heard the lapel", lambda lapel, line: (HISS, line)),
        ("no input carried the far end", lambda lapel, line: (lapel, HISS)),
        ("no input carried the far end", lambda lapel, line: (lapel + line, lapel + line)),
    ],
)
def test_no_wiring_is_guessed(words, change):
    with pytest.raises(DeviceError, match=words):
        matched(change)
