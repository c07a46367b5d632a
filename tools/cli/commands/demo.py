"""The `demo` command."""

import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from daemon.asr.timing import RATE, WINDOW
from daemon.common.process import stop_on_signal
from daemon.config import Config
from daemon.protocol.events import Event, SegmentEnd, Speaker, SpeakerChange, Word
from daemon.recogniser.live import caption_live, linger, paced
from daemon.room.devices import Devices
from daemon.room.main import room_in_this_process
from daemon.settings import PageSettings
from hw.audio.loudspeaker import start_playing
from hw.audio.recording import Recording
from hw.panel.status_picture import status_font
from hw.text.terminal import Terminal
from tools.cli import options
from tools.cli.common import say
from tools.cli.demo.terminal_room import Keyboard, TerminalRoomSettings, keyboard_if_any
from tools.cli.showing import show

CONSULTATION = Path(__file__).parent.parent / "demo" / "consultation.flac"
OPEN_S = 240  # the demo stays open so long after the last key; at 300 s of silence the visit would end
HISS_RMS = 1e-3


def demo(model_dir: options.ModelDir = None) -> None:
    """Caption a short synthetic consultation as it plays.

    On a terminal, it also shows the room's devices and serves the doctor's page.
    """
    recording, terminal = Recording(CONSULTATION), Terminal(sys.stdout)
    if sys.stdout.isatty():
        status_font()  # fails before the long load if the font is missing
    pipeline, stop = options.ready_models(model_dir).pipeline(), stop_on_signal()
    say("The lapel microphone hears the doctor, and the patient through a loudspeaker.")
    say("Only the doctor's words appear.")
    if not _play_aloud(recording):
        say("This machine has no sound output, so it plays silently.")
    say("")
    if not sys.stdout.isatty():
        with closing(caption_live(pipeline, paced(_blocks(recording)), stop)) as captions:
            show(_noting_the_patient(captions, terminal), terminal)
        return
    with keyboard_if_any() as keyboard, temporary_page() as page:
        devices: Devices = [("terminal", TerminalRoomSettings())]
        blocks = _blocks(recording)
        if keyboard:
            note = f"To correct captions, open the doctor's page: {page.path}"
            devices = [("terminal", TerminalRoomSettings(keyboard=keyboard, note=note)), ("page", page)]
            blocks = _until_quit(recording, keyboard)
        with room_in_this_process(Config().starting_live(), devices) as room:
            for _ in caption_live(pipeline, paced(blocks), stop, room):
                pass
            if not keyboard:
                linger(room, stop)


def _play_aloud(recording: Recording) -> bool:
    return start_playing(2 * np.concatenate(list(recording.blocks()))[:, 0], recording.rate)


def _blocks(recording: Recording) -> Iterator[np.ndarray | None]:
    return iter(options.wire_recording(recording).blocks(recording))


def _until_quit(recording: Recording, keyboard: Keyboard) -> Iterator[np.ndarray | None]:
    """The consultation, and then a quiet room, in which there is time to try the page."""
    rng, playing, quiet_s = np.random.default_rng(0), _blocks(recording), 0.0
    while quiet_s < OPEN_S and (key := keyboard.take()) != "q":
        if (block := next(playing, None)) is not None:
            yield block
            continue
        yield (rng.normal(0, HISS_RMS, (WINDOW, 2)) * [1, 0]).astype(np.float32)
        quiet_s = 0.0 if key else quiet_s + WINDOW / RATE
        if key == "r":
            _play_aloud(recording)
            playing = _blocks(recording)


def _noting_the_patient(events: Iterable[Event], terminal: Terminal) -> Iterator[Event]:
    """Say once, between the doctor's lines, why nothing is appearing."""
    in_line = noted = False
    speaker = Speaker.PAUSE
    for event in events:
        yield event
        match event:
            case Word():
                in_line, noted = True, False
            case SegmentEnd():
                in_line = False
            case SpeakerChange():
                speaker = event.speaker
        if speaker is Speaker.PATIENT and not (in_line or noted):
            terminal.add_note("the patient speaks")
            noted = True


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as door:
        return door.getsockname()[1]


@contextmanager
def temporary_page() -> Iterator[PageSettings]:
    """Settings for a doctor's page on loopback, whose pairings and added words are deleted afterwards."""
    with TemporaryDirectory(prefix="telecaption-") as folder:
        yield PageSettings(port=free_port(), state_dir=Path(folder), clinic_dir=Path(folder) / "clinic")
