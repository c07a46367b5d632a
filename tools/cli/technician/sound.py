"""Tests the two inputs. A test that an earlier fault would mislead is skipped, so a fault is named once."""

import numpy as np

from daemon.asr.frontend.separation import LINE_SPEECH_DB
from daemon.protocol.health import DEAD_DB
from daemon.settings import CaptureSettings
from tools.cli.technician.echo import ECHO, check_echo
from tools.cli.technician.findings import Finding, failed, passed, skipped
from tools.cli.technician.signal_analysis import CLEAR_CONTRAST_DB, Channel, ChannelSample

CHANNELS, MICROPHONE, LINE, HUM, SIDETONE = "channels", "microphone", "line", "hum", "doctor on the line"
SOUND_TESTS = (CHANNELS, HUM, MICROPHONE, LINE, SIDETONE, ECHO)
SAME = 0.98  # channels that correlate above this carry the same sound
MOST_CLIPPED = 0.06  # clean speech stays under 0.03
HUM_UNDER_VOICE_DB, FAINTEST_HUM_DB = 20, -60
CROSSTALK_DB = 30  # sidetone this far under the far end's voice is below the line's threshold
# The doctor's voice cannot reach the line before the lapel, but a second card is read a little early.
EARLIEST_S, EARLIEST_ON_TWO_CARDS_S = -0.001, -0.03


def check_sound(lapel: Channel, line: Channel, capture: CaptureSettings) -> list[Finding]:
    findings = [_channels(lapel, line)]
    if not findings[-1].has_failed:
        findings.append(_hum(lapel, line))
    if not findings[-1].has_failed:
        findings += [_microphone(lapel), _line(lapel, line)]
    if not any(each.has_failed for each in findings):
        findings.append(_sidetone(lapel, line, capture))
        if not findings[-1].has_failed:
            findings.append(check_echo(lapel, line, capture.separation))
    if not (lapel.near.has_voice or line.far.has_voice or findings[0].has_failed):
        findings[0] = skipped(CHANNELS, "no voice was heard to tell them by")
    cause = next((each.test for each in findings if each.has_failed), "")
    return findings + [skipped(test, f'"{cause}" must pass first') for test in SOUND_TESTS[len(findings) :]]


def _channels(lapel: Channel, line: Channel) -> Finding:
    turns = [pair for pair in ((lapel.near, line.near), (lapel.far, line.far)) if pair[0].has_voice]
    if turns and all(_are_same(*pair) for pair in turns):
        return failed(
            CHANNELS,
            "both carry the same sound. Use a card with two separate inputs, turn off its mono switch, "
            "and give the lapel and the line a cable each",
        )
    is_like_a_line = not lapel.near.has_voice or lapel.nearness < -CLEAR_CONTRAST_DB
    if line.near.has_voice and is_like_a_line and line.nearness > lapel.nearness + CLEAR_CONTRAST_DB:
        return failed(CHANNELS, "the lapel and the line are swapped. Swap the plugs, or run setup again")
    return passed(CHANNELS, "neither swapped nor the same")


def _are_same(one: ChannelSample, other: ChannelSample) -> bool:
    return bool(abs(one.sound @ other.sound) > SAME * np.linalg.norm(one.sound) * np.linalg.norm(other.sound))


def _hum(lapel: Channel, line: Channel) -> Finding:
    for name, quiet, voice in (("lapel", lapel.far, lapel.near), ("line", line.near, line.far)):
        level, mains = quiet.hum()
        if level > max(voice.level - HUM_UNDER_VOICE_DB, FAINTEST_HUM_DB):
            return failed(
                HUM,
                f"the {name} has {mains} Hz mains hum at {level:.0f} dBFS. Push its plugs home, "
                "power everything from one socket, or fit a ground-loop isolator",
            )
    return passed(HUM, "none that matters")


def _microphone(lapel: Channel) -> Finding:
    voice = lapel.near
    if voice.level < DEAD_DB:
        return failed(MICROPHONE, "it is dead. Check its battery, mute switch and cable, and alsamixer")
    if not voice.has_voice:
        return failed(
            MICROPHONE, "it gave noise but no voice. Check the transmitter's battery, pairing and mute switch"
        )
    if voice.clipped_share() > MOST_CLIPPED:
        return failed(MICROPHONE, "it clips. Turn down the receiver's output, or the card's gain")
    return passed(MICROPHONE, f"speech at {voice.level:.0f} dBFS")


def _line(lapel: Channel, line: Channel) -> Finding:
    voice = line.far
    if not voice.has_voice and lapel.far.has_voice:
        return failed(
            LINE,
            "it is dead while the loudspeaker plays, so the patient would be captioned. "
            "Check its cable and splitter, and alsamixer",
        )
    if not voice.has_voice:
        return failed(
            LINE, "it carried no voice. Check that the far end spoke, the call's volume and the cable"
        )
    if voice.level < LINE_SPEECH_DB:
        return failed(
            LINE, f"it is too faint, at {voice.level:.0f} dBFS. Turn up the call, or the card's gain"
        )
    if voice.clipped_share() > MOST_CLIPPED:
        return failed(LINE, "it clips. Turn down the call's volume, or the card's gain")
    return passed(LINE, f"speech at {voice.level:.0f} dBFS")


def _sidetone(lapel: Channel, line: Channel, capture: CaptureSettings) -> Finding:
    is_loud = line.near.has_voice and line.near.level > line.far.level - CROSSTALK_DB
    delay = line.near.delay_after(lapel.near) if is_loud else None
    if delay is None or delay < (EARLIEST_ON_TWO_CARDS_S if capture.has_two_cards else EARLIEST_S):
        return passed(SIDETONE, "not heard there")
    return failed(
        SIDETONE,
        f"the lapel's voice comes back {max(delay, 0) * 1000:.0f} ms later. Turn off sidetone and direct "
        "monitoring; if it is over 100 ms, give the far end a headset",
    )
