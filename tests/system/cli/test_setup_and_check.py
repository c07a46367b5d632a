"""`setup` and `check` as a technician runs them."""

import os
import pty
import pwd
import re
import subprocess

import pytest
import soundfile

from daemon.asr.timing import RATE
from daemon.config import load_config
from tests.support import DEMO, assert_refused, started, telecaption, wait_for
from tests.support.emulated_encoder import EmulatedEncoder
from tools.lab.emulators.board import EmulatedBoard
from tools.lab.emulators.running_box import seconds_until

ME = pwd.getpwuid(os.getuid()).pw_name
NEAR, FAR = DEMO[int(30.2 * RATE) : int(36.2 * RATE)], DEMO[int(3.4 * RATE) : int(9.4 * RATE)]


@pytest.fixture
def folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("box")  # short, since a socket's path is limited
    monkeypatch.setenv("TELECAPTION_CONTROL", str(folder / "control"))
    monkeypatch.setenv("STATE_DIRECTORY", str(folder))
    return folder


def arguments(command, folder, *more):
    return [command, "--config", folder / "room.toml", "--root", folder, *more]


def speak_both_turns(process, card, folder, order):
    for cue, sound in (("lapel now", NEAR), ("speak now", FAR)):
        soundfile.write(folder / "turn.wav", sound[: int(4.5 * RATE), order], RATE)
        wait_for(process, cue)
        card.play(folder / "turn.wav")


def verdicts(output):
    return {test: verdict for verdict, test in re.findall(r"^(\w+) +([\w ]+):", output, re.MULTILINE)}


def failures(output):
    return [test for test, verdict in verdicts(output).items() if verdict == "FAILED"]


def test_setup_finds_swapped_channels_and_check_then_passes_them(virtual_card, folder):
    flags = "--card", "room", "--start-live", "--seconds", "7"
    with started(arguments("setup", folder, *flags), **virtual_card.environment) as setup:
        speak_both_turns(setup, virtual_card, folder, [1, 0])
        assert setup.wait(60) == 0
        assert "systemctl reload telecaption" in setup.stdout.read()
    capture = load_config(folder / "room.toml").capture
    assert (capture.device, capture.lapel_channel, capture.line_channel) == ("room", 1, 0)

    flags = "--user", ME, "--seconds", "7", "--skip", "processor"
    with started(arguments("check", folder, *flags), **virtual_card.environment) as check:
        speak_both_turns(check, virtual_card, folder, [1, 0])
        output = check.stdout.read()
        assert check.wait(60) == 1
    assert failures(output) == ["service"]
    assert {verdicts(output)[test] for test in ("channels", "microphone", "line", "model")} == {"passed"}
    assert verdicts(output)["caption"] == "skipped"


def test_the_light_cycles_and_the_code_goes_by_way_of_the_far_end(folder):
    (folder / "room.toml").write_text(
        f'[[board]]\nport = "{folder}/board"\n[[encoder]]\nport = "{folder}/encoder"\nframing = "8N1"'
    )
    flags = arguments("check", folder, "--user", ME, "--skip", "sound", "--skip", "model")
    with (
        EmulatedBoard(folder / "board") as board,
        EmulatedEncoder(folder / "encoder") as encoder,
        started(["room", "--config", folder / "room.toml", "--socket", folder / "room"]),
    ):
        encoder.wait_for(["Captions unavailable"])
        seconds_until(lambda: any(board.colour))
        with started([*flags, "--ask"]) as check:
            wait_for(check, "Watch")
            seconds_until(lambda: board.colour[1] and not board.colour[0] + board.colour[2])
            seconds_until(lambda: board.colour[0] and not board.colour[1] + board.colour[2])
            print("y", file=check.stdin, flush=True)
            encoder.wait_until(lambda: re.search(r"\d{4}", " ".join(encoder.rows)))
            output, _ = check.communicate(re.search(r"\d{4}", " ".join(encoder.rows))[0] + "\n")
        assert verdicts(output)["light"] == verdicts(output)["caption"] == "passed"
        assert failures(output) == ["service"]  # recognition was not started
        encoder.wait_for(["Captions unavailable"])

        with started([*flags, "--skip", "light", "--ask"]) as check:
            assert "caption" in failures(check.communicate("12\n")[0])
        with started(flags) as check:  # its input stays open, and silent
            found = verdicts(check.stdout.read())
        assert found["light"] == found["caption"] == "skipped"


def test_a_silent_encoder_is_named_and_the_far_end_is_not_asked(folder):
    (folder / "room.toml").write_text(
        f'[[encoder]]\nport = "{folder}/encoder"\nframing = "8N1"\n[[keypad]]\nport = "{folder}/pedal"'
    )
    with EmulatedEncoder(folder / "encoder") as encoder:
        encoder.power_off()
        with started(["room", "--config", folder / "room.toml", "--socket", folder / "room"]) as room:
            wait_for(room, "does not answer")
            result = telecaption(
                *arguments("check", folder, "--user", ME, "--skip", "sound", "--skip", "model")
            )
    assert failures(result.stdout) == ["caption encoder", "pedal or keypad", "service"]
    assert "does not answer" in result.stdout
    assert verdicts(result.stdout)["hold button"] == "skipped"
    assert "caption: its device must pass first" in result.stdout


def test_setup_asks_at_a_terminal(folder):
    (folder / "dev").mkdir()
    for name in ("ttyACM0", "ttyUSB0"):
        (folder / "dev" / name).touch()
    keyboard, terminal = pty.openpty()
    with started(arguments("setup", folder, "--lapel", "a:0", "--line", "b:0"), stdin=terminal) as setup:
        for answer in (b"9\n", b"2\n", b"1\n", b"12\n"):
            wait_for(setup, "Enter for none:")
            os.write(keyboard, answer)
        assert setup.wait(60) == 0
    os.close(keyboard)
    os.close(terminal)
    config = load_config(folder / "room.toml")
    assert (config.board[0].port, config.encoder[0].port) == ("/dev/ttyUSB0", "/dev/ttyACM0")
    assert (config.capture.line_device, config.board[0].hold_pin) == ("b", 12)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--keep-sound"], "no pause button"),
        (["--keep-sound", "--hold-pin", "12"], "needs a --board"),
        (["--keep-sound", "--board", "/dev/b", "--hold-pin", "4"], "pause_pin already has"),
        (["--keep-sound", "--board", "/dev/b", "--hold-pin", "x"], "hold_pin"),
        (["--keep-sound", "--keypad", "/dev/k", "--hold-key", "KEY_B"], "named twice"),
        (["--start-live"], "no sound card"),
        (["--start-live", "--lapel", "a:0", "--line", "a:0"], "give each its own"),
        (["--lapel", "hw:1", "--line", "a:0"], "not a card and its channel"),
    ],
)
def test_setup_refuses_in_one_line_and_writes_nothing(folder, flags, reason):
    with started(arguments("setup", folder, *flags)) as setup:  # no terminal, however pytest was started
        output = setup.stdout.read(), setup.stderr.read()
        assert_refused(subprocess.CompletedProcess([], setup.wait(), *output), reason)
    assert not list(folder.iterdir())


def test_a_bad_config_is_one_failure(folder):
    (folder / "room.toml").write_text("[capture]\ndevise = 'a'")
    result = telecaption(*arguments("check", folder, "--user", ME, "--skip", "model"))
    assert result.returncode == 1
    assert failures(result.stdout) == ["config", "service"]
    assert "did you mean device?" in result.stdout


@pytest.mark.parametrize("allowed", ["true", "false"])
def test_check_fails_if_transcripts_are_allowed_on_a_disk_not_known_to_be_encrypted(folder, allowed):
    (folder / "room.toml").write_text(f"[visit]\nstart_paused = false\n[transcripts]\nallowed = {allowed}\n")
    with started(arguments("check", folder, "--skip", "sound", "--skip", "model")) as check:
        found = verdicts(check.communicate(timeout=60)[0])
    assert (found["config"], found.get("encryption")) == ("passed", "FAILED" if allowed == "true" else None)
