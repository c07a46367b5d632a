"""The two processes of an installed box, from ALSA to emulated devices."""

import os
import signal
import subprocess
from contextlib import contextmanager

import soundfile

from daemon.asr.timing import RATE
from tests.support import DEMO, GREETING_WORDS, assert_refused, telecaption, words_of
from tests.support.emulated_encoder import EmulatedEncoder
from tools.lab.emulators.board import EmulatedBoard
from tools.lab.emulators.running_box import TELECAPTION, seconds_until

PAUSE_PIN = 4


@contextmanager
def started(*arguments, environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TELECAPTION, *arguments], env=os.environ | environment, **pipes) as process:
        try:
            assert any(line.startswith("Ready") for line in process.stderr)
            yield process
        finally:
            process.kill()


def write_config(folder, *sections):
    encoder = f'[[encoder]]\nport = "{folder}/encoder"\nframing = "8N1"'
    (folder / "room.toml").write_text("\n".join([encoder, *sections]))
    return folder / "room.toml"


def test_only_live_speech_is_shown_and_the_picture_outlives_recognition(
    virtual_card, greeting, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("room")
    private, frames = folder / "private.wav", folder / "frames"
    soundfile.write(private, DEMO[9 * RATE : 17 * RATE], RATE)
    config = write_config(
        folder,
        '[capture]\ndevice = "room"\n[visit]\ndead_lapel_seconds = 999',  # a null sink has no hiss
        f'[[board]]\nport = "{folder}/board"',
        '[[burn_in]]\ncamera = "videotestsrc is-live=true"\nwidth = 320\nheight = 240\nframe_rate = 10',
        f'output = "filesink location={frames} sync=false"',
    )
    both, environment = ("--config", config, "--socket", folder / "socket"), virtual_card.environment
    with (
        EmulatedBoard(folder / "board") as board,
        EmulatedEncoder(folder / "encoder") as encoder,
        started("room", *both, environment=environment) as room,
    ):
        encoder.wait_for(["Captions unavailable"])
        with started("run", *both, environment=environment) as recognition:
            encoder.wait_for(["Captions paused"])
            virtual_card.play(private)
            board.press(PAUSE_PIN)
            encoder.wait_for([])
            virtual_card.play(greeting)
            encoder.wait_until(lambda: "today" in " ".join(encoder.rows))
            assert words_of(" ".join(encoder.rows)) == GREETING_WORDS
            recognition.kill()
            assert words_of(recognition.stdout.read()) == GREETING_WORDS
        encoder.wait_until(lambda: encoder.rows[-1:] == ["Captions unavailable"])
        size = frames.stat().st_size
        seconds_until(lambda: frames.stat().st_size > size + 10 * 320 * 240 * 4)
        room.send_signal(signal.SIGTERM)
        assert room.wait(timeout=30) == 0
        assert "morning" not in room.stdout.read() + room.stderr.read()
        encoder.wait_for([])
        seconds_until(lambda: board.colour == (0, 0, 0))


def test_a_recording_plays_into_the_room(greeting, tmp_path):
    with EmulatedEncoder(tmp_path / "encoder") as encoder:
        result = telecaption("replay", greeting, "--config", write_config(tmp_path))
        assert (result.returncode, words_of(result.stdout)) == (0, GREETING_WORDS)
        assert words_of(" ".join(encoder.screen.history))[-7:] == GREETING_WORDS


def test_a_bad_config_gets_one_line(tmp_path):
    assert_refused(telecaption("run", "--config", tmp_path / "absent.toml"), "No such file")
    assert_refused(telecaption("run", "--config", write_config(tmp_path, "buad = 1")), "did you mean baud?")
    assert_refused(telecaption("run", "--config", write_config(tmp_path)), "no pause button")
