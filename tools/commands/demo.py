import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from daemon.config import Config
from daemon.events import Event, RecordEnd, SpeakerChange, Word
from daemon.live import caption_live, linger, paced
from daemon.room.service import room_in_this_process
from daemon.separation.speakers import Speaker
from hw.loudspeaker import start_playing
from hw.recording import Recording
from hw.status_picture import status_font
from hw.terminal import Terminal
from tools.commands import options
from tools.commands.showing import show, stop_on_signal
from tools.demo.terminal_room import TerminalRoomSettings

CONSULTATION = Path(__file__).parent.parent / "demo" / "consultation.flac"


def demo(model_dir: options.ModelDir = None) -> None:
    """Caption a short synthetic consultation, as it is spoken, and show what the room would."""
    recording, terminal = Recording(CONSULTATION), Terminal(sys.stdout)
    if sys.stdout.isatty():
        status_font()  # fails now if it is missing
    pipeline = options.ready_models(model_dir).pipeline()
    options.say("The lapel microphone hears the doctor, and the patient through a loudspeaker.")
    options.say("Only the doctor's words appear.")
    if not start_playing(2 * np.concatenate(list(recording.blocks()))[:, 0], recording.rate):
        options.say("This machine has no sound output, so it plays silently.")
    options.say("")
    blocks, stop = paced(options.wire_recording(recording).blocks(recording)), stop_on_signal()
    if not sys.stdout.isatty():
        with closing(caption_live(pipeline, blocks, stop)) as captions:
            show(_noting_the_patient(captions, terminal), terminal)
        return
    devices = [("terminal", TerminalRoomSettings())]
    with room_in_this_process(Config().starting_live(), devices) as room:
        for _ in caption_live(pipeline, blocks, stop, room):
            pass
        linger(room, stop)


def _noting_the_patient(events: Iterable[Event], terminal: Terminal) -> Iterator[Event]:
    """Say once, between the doctor's lines, why nothing is appearing."""
    in_line = noted = False
    speaker = Speaker.PAUSE
    for event in events:
        yield event
        match event:
            case Word():
                in_line, noted = True, False
            case RecordEnd():
                in_line = False
            case SpeakerChange():
                speaker = event.speaker
        if speaker is Speaker.PATIENT and not (in_line or noted):
            terminal.add_note("the patient speaks")
            noted = True
