from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from daemon.assembly import Separation
from daemon.live import caption_live, paced
from hw.errors import DeviceError
from hw.recording import Recording
from tools.commands import options
from tools.commands.showing import logged, show, stop_on_signal


def replay(
    file: Annotated[
        Path, typer.Argument(help="WAV, FLAC or MP3: the lapel on the left, the line on the right.")
    ],
    realtime: Annotated[bool, typer.Option("--realtime", help="Pace it, and count compute time.")] = False,
    events: options.EventsFile = None,
    lapel_channel: options.LapelChannel = 0,
    line_channel: options.LineChannel = 1,
    separation: options.SeparationRule = Separation.ECHO,
    profile: options.ProfileName = None,
    clinic_dir: options.ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Caption a two-channel recording."""
    recording = Recording(file)
    if events and events.exists() and events.samefile(file):
        raise DeviceError(f"--events would overwrite the recording {file}; give it another name")
    blocks = options.wire_recording(recording, lapel_channel, line_channel).blocks(recording)
    pipeline = options.ready_models(model_dir, lm, threads, clinic_dir, profile).pipeline(separation)
    if realtime:
        with closing(caption_live(pipeline, paced(blocks), stop_on_signal())) as captions:
            show(logged(captions, events))
    else:
        show(logged(pipeline.replay(blocks), events))
