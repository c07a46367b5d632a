import math
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.common.process import stop_on_signal
from daemon.protocol.recogniser import NoRoom, OpenTranscript
from daemon.recogniser.live import caption_live, linger, paced
from daemon.room.main import room_in_this_process
from daemon.settings import CaptureSettings
from hw.audio.recording import Recording
from hw.text.terminal import Terminal
from tools.cli import options
from tools.cli.caption_files import CaptionFiles
from tools.cli.showing import logged, show


def replay(
    file: Annotated[
        Path, typer.Argument(help="WAV, FLAC or MP3: the lapel on the left, the line on the right.")
    ],
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Pace it, count compute time, and use any --config's devices.")
    ] = False,
    output: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also write captions: .scc, .srt, .vtt, .txt or .mp4. May repeat."),
    ] = None,
    video: Annotated[Path | None, typer.Option(metavar="IN", help="The picture for an .mp4.")] = None,
    shade: options.Shading = False,
    config_file: options.ConfigFile = None,
    events: options.EventsFile = None,
    lapel_channel: options.LapelChannel = None,
    line_channel: options.LineChannel = None,
    separation: options.SeparationRule = None,
    profile: options.ProfileName = None,
    clinic_dir: options.ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
    # To measure delay: with --realtime it recognises the patient as a transcript would, and keeps nothing.
    transcript_load: Annotated[bool, typer.Option("--transcript-load", hidden=True)] = False,
) -> None:
    """Caption a two-channel recording."""
    config, recording = options.config_from(config_file), Recording(file, options.say)
    wiring = (
        CaptureSettings(separation=config.capture.separation)
        if config.capture.has_two_cards
        else config.capture
    )
    capture = wiring.overridden(lapel_channel=lapel_channel, line_channel=line_channel, separation=separation)
    options.refuse_to_overwrite(inputs=[file, video, config_file, lm], outputs=[events, *(output or [])])
    files = CaptionFiles(output or [], config, file, video, shade)
    blocks = options.wire_recording(recording, capture.lapel_channel, capture.line_channel).blocks(recording)
    models = options.ready_models(model_dir, lm, threads, clinic_dir, profile)
    pipeline, scribe = (
        models.pipeline(capture.separation),
        partial(OfflineRecogniser, models.network, models.words),
    )
    with ExitStack() as opened:
        captions = pipeline.replay(blocks)
        if config_file and (realtime or not output):
            stop = stop_on_signal()
            room = opened.enter_context(room_in_this_process(config.starting_live()))
            opened.callback(linger, room, stop)
            captions = opened.enter_context(
                closing(caption_live(pipeline, paced(blocks), stop, room, scribe))
            )
        elif realtime:
            stop, alone = (
                stop_on_signal(),
                NoRoom(OpenTranscript(0.0, -math.inf) if transcript_load else None),
            )
            captions = opened.enter_context(
                closing(caption_live(pipeline, paced(blocks), stop, alone, scribe))
            )
        show(logged(files.kept(captions), events), Terminal(sys.stdout, shade))
    files.write()
